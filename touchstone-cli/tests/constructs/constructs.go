// Package constructs holds the Go that is hardest to weave mutants into.
package constructs

import (
	"errors"
	"runtime"
	"strconv"
)

type flag bool

const limit = 3

var (
	weights      = map[string]int{"a": 2}
	scale   int8 = 4
	steps        = [...]int{1 /* first */, 10}
	doubled      = weights["a"] * 2
	isOdd        = func(n int) bool { return n%2 == 1 }
)

func labels(rows [][]int) (count int) {
outer:
	for i := 0; i < len(rows); i++ {
		for _, cell := range rows[i] {
			if cell < 0 {
				continue outer
			}
			count++
		}
	}
again:
	count += limit
	if count < 7 {
		goto again
	}
	return
}

func results(text string, extra int) (n int, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("panicked")
		}
	}()
	read := func() int { return extra }
	parsed, err := strconv.Atoi(text)
	extra, step := extra+1, 2
	n = 12/parsed + read()*step
	return
}

func clauses(value any, in chan int) int {
	switch v := value.(type) {
	case int:
		v, more := v+1, 2
		return v * more
	case string:
		switch v {
		case "one":
			size := len(v) + 1
			in <- size
			fallthrough
		default:
			in <- 7
		}
	}
	select {
	case got := <-in:
		got, less := got+5, 1
		return got - less
	default:
		panic("empty")
	}
}

func pick[T ~string](on flag, a, b T) T {
	if off := !on; off && a != b {
		return a + b
	} else if n := len(a) - 1; n > 1 && on && flag(isOdd(n)) {
		return b
	}
	return a
}

func line(skip int) int {
	depth := skip +
		0
	_, _, at, _ := runtime.Caller(depth)
	return at
}
