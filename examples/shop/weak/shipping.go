package shop

// Shipping is free once the subtotal reaches freeFrom.
func Shipping(subtotal, freeFrom int) int {
	if subtotal >= freeFrom {
		return 0
	}
	return 499
}
