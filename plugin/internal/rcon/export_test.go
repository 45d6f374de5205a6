package rcon

// Age moves a refusal of the password into the past.
func (c *Client) Age() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refusedAt = c.refusedAt.Add(-RetryInterval)
}
