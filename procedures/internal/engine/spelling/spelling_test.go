package spelling

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"basechat", "shop", "tf2_shop_hats", "tf2_Hats", "a"}
	for name, want := range map[string]string{"shpo": "shop", "BaseCaht": "basechat", "hats": "tf2_Hats", "b": "", "weather": "", "": ""} {
		if got, ok := Nearest(name, known); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %v; want %q", name, got, ok, want)
		}
	}
}
