package constructs

import (
	"fmt"
	"testing"
)

func TestEverything(t *testing.T) {
	n, err := results("4", 1)
	_, unparsed := results("x", 1)
	got := fmt.Sprint(
		labels([][]int{{1, -1, 1}, {0}}), n, err, unparsed,
		clauses(3, nil), clauses("one", make(chan int, 2)),
		pick(false, "a", "b"), pick(true, "abcd", "e"), pick(true, "a", "a"), line(0), doubled, scale, steps,
	)
	if want := "8 7 <nil> panicked 8 8abea89 4 4 [1 10]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
