package procedures

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/telemetry/notify"
)

func (c Config) checkNotify() error {
	if c.Notify.URL == "" && len(c.Notify.On) == 0 {
		return nil
	}
	if err := notify.Webhook(c.Notify.URL).Check(); err != nil {
		return fmt.Errorf("notify.url: %w", err)
	}
	for _, topic := range c.Notify.On {
		if !slices.Contains(notify.Topics(), topic) {
			return fmt.Errorf("notify.on: %q must be one of %s", topic, strings.Join(notify.Topics(), ", "))
		}
	}
	return nil
}
