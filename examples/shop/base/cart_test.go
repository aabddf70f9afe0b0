package shop

import "testing"

func TestSubtotal(t *testing.T) {
	if got := Subtotal([]int{250, 1000}); got != 1250 {
		t.Errorf("Subtotal = %d, want 1250", got)
	}
}
