package shop

import "testing"

func TestShipping(t *testing.T) {
	for subtotal, want := range map[int]int{4999: 499, 5000: 0, 9000: 0} {
		if got := Shipping(subtotal, 5000); got != want {
			t.Errorf("Shipping(%d) = %d, want %d", subtotal, got, want)
		}
	}
}
