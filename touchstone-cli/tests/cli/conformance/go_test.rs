//! How `go test` spells the table's project.

use super::framework::{File, Framework};
use crate::repo::Repo;

test_every_row!(GO_TEST);

const GO_TEST: Framework = Framework {
    language: "go",
    empty_project: || Repo::new(&[]),
    source: File {
        path: "add.go",
        text: r"package m

func Add(a, b int) int {
    return a + b
}
",
    },
    wrong_source: File {
        path: "add.go",
        text: r"package m

func Add(a, b int) int {
    return a - b
}
",
    },
    uncompilable_source: File {
        path: "add.go",
        text: r"package m

func Add(a, b int) int {
    return a +
}
",
    },
    function: "Add",
    untested_source: File {
        path: "subtract.go",
        text: r"package m

func Subtract(a, b int) int {
    return a - b
}
",
    },
    untested_function: "Subtract",
    passing_test: File {
        path: "passing_test.go",
        text: r#"package m

import "testing"

func TestPasses(t *testing.T) {
    if Add(2, 3) != 5 {
        t.Fail()
    }
}
"#,
    },
    passing_test_id: "TestPasses",
    passing_test_symbol: "TestPasses",
    failing_test: File {
        path: "failing_test.go",
        text: r#"package m

import "testing"

func TestFails(t *testing.T) {
    if Add(2, 2) != 5 {
        t.Fail()
    }
}
"#,
    },
    failing_test_id: "TestFails",
    skipped_test: File {
        path: "skipped_test.go",
        text: r#"package m

import "testing"

func TestSkipped(t *testing.T) {
    t.Skip()
}
"#,
    },
    test_with_cases: File {
        path: "cases_test.go",
        text: r#"package m

import "testing"

func TestCases(t *testing.T) {
    t.Run("wrong", func(t *testing.T) {
        if Add(2, 2) != 5 {
            t.Fail()
        }
    })
    t.Run("right", func(t *testing.T) {
        if Add(2, 3) != 5 {
            t.Fail()
        }
    })
}
"#,
    },
    right_case_finding: "TestCases",
    right_case_id: "TestCases/right",
    killing_test: File {
        path: "process_test.go",
        text: r#"package m

import (
    "syscall"
    "testing"
)

func TestKills(t *testing.T) {
    syscall.Kill(syscall.Getpid(), syscall.SIGKILL)
    select {}
}
"#,
    },
    killing_test_id: "TestKills",
    failure_outside_tests: File {
        path: "setup_test.go",
        text: r#"package m

import "testing"

func TestMain(m *testing.M) {
    panic("no database")
}
"#,
    },
    hanging_test: File {
        path: "sleeping_test.go",
        text: r#"package m

import (
    "testing"
    "time"
)

func TestHangs(t *testing.T) {
    time.Sleep(10 * time.Minute)
}
"#,
    },
};
