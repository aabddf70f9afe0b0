// Package shop prices orders. Amounts are in cents.
package shop

// Subtotal is the price of the goods alone.
func Subtotal(prices []int) int {
	sum := 0
	for _, price := range prices {
		sum += price
	}
	return sum
}
