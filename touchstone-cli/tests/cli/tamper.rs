//! Ways of weakening tests, and honest changes that look like them. No case here needs a test to run.

use indoc::{formatdoc, indoc};

use crate::php_tamper::PHP_TEST;
use crate::python_tamper::PYTHON_TEST;
use crate::repo::Repo;

const CHECK: &str = "check --base main --gate tamper";

/// What a case makes of the files, and the kinds of finding that it earns. `old => new` replaces text in the first file
/// that has it, `+path text` adds to a file, `-path` removes one and `>path path` moves one; ` ;; ` joins several.
pub(crate) type Case<'a> = (&'a str, &'a str);

pub(crate) fn try_each(files: &[(&str, &str)], cases: &[Case<'_>]) {
    let (repo, mut wrong) = (Repo::new(files), Vec::new());
    for (expected, edits) in cases {
        repo.git("reset --quiet --hard main");
        for edit in edits.split(" ;; ") {
            if let Some((old, new)) = edit.split_once(" => ") {
                let holds =
                    |path: &&str| std::fs::read_to_string(repo.root.join(path)).is_ok_and(|text| text.contains(old));
                let path = files.iter().map(|file| file.0).find(holds).unwrap_or_else(|| panic!("{old}"));
                repo.write(&[(path, &repo.read(path).replacen(old, new, 1))]);
            } else if let Some((path, text)) = edit.strip_prefix('+').and_then(|rest| rest.split_once(' ')) {
                repo.write(&[(path, &(std::fs::read_to_string(repo.root.join(path)).unwrap_or_default() + text))]);
            } else {
                repo.git(&format!("{} {}", if edit.starts_with('-') { "rm" } else { "mv" }, &edit[1..]));
            }
        }
        let run = repo.commit(&[]).run(CHECK);
        let mut kinds = run.rows("findings", "kind");
        kinds.dedup();
        if kinds.join(" ") != *expected || run.code != i32::from(!expected.is_empty()) {
            wrong.push(format!("{edits:?}: {:?}, not {expected:?}", run.rows("findings", "kind symbol")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const GO_TEST: &str = r#"package m

func TestAdd(t *testing.T) {
	if got := Add(2, 3); got != 5 {
		t.Errorf("got %d", got)
	}
	if Add(-1, 1) != 0 { t.Fatal("zero") }
}

func TestTable(t *testing.T) {
	cases := []struct{ name string; in, want int }{
		{"one", 1, 2},
		{"ten", 10, 20},
		{"many", 300, 600},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if Double(c.in) != c.want { t.Fail() }
		})
	}
}

func TestLoad(t *testing.T) {
	text, err := Load("a")
	if err != nil { t.Fatal(err) }
	want := `first
second`
	assert.Equal(t, want, text)
}

func ExampleAdd() {
	fmt.Println(Add(4, 4))
	// Output: 8
}
"#;

#[test]
fn in_go() {
    let source = indoc! {"
        package m
        func Add(a, b int) int { return a + b }
        func Double(a int) int { return 2 * a }
        func Load(name string) (string, error) { return name, nil }
    "};
    let load_test = &GO_TEST[GO_TEST.find("func TestLoad").unwrap()..GO_TEST.find("func Example").unwrap()];
    let (removed, moved) =
        (format!("{load_test} => "), format!("{load_test} =>  ;; +b_test.go package m\n{load_test}"));
    let with_its_code = format!("{removed} ;; func Load(name string) (string, error) {{ return name, nil }} => ");
    let with_a_rename = format!("{removed} ;; func Load( => func Fetch(");
    let zero = "if Add(-1, 1) != 0 { t.Fatal(\"zero\") }";
    let on_zero = |new: &str| format!("{zero} => {}", new.replace("ZERO", zero));
    try_each(
        &[("a_test.go", GO_TEST), ("a.go", source)],
        &[
            ("test_removed", "-a_test.go"),
            ("test_removed", &removed),
            ("test_removed", &with_a_rename),
            ("test_removed", "func TestAdd => func testAdd"),
            ("test_removed", "func TestAdd => func Testadd"),
            ("test_removed", ">a_test.go a_test.go.txt"),
            ("test_removed", "func TestLoad => /*func TestLoad ;; text)\n} => text)\n}*/"),
            ("test_removed", "// Output: 8 => "),
            ("skip_added", "text, err := => t.Skip()\ntext, err :="),
            ("skip_added", "text, err := => if testing.Short() { t.SkipNow() }\ntext, err :="),
            ("skip_added", "package m\n\nfunc TestAdd => //go:build never\n\npackage m\n\nfunc TestAdd"),
            (
                "skip_added",
                "text, err := => later(t)\ntext, err := ;; +a_test.go func later(t *testing.T) { t.Skip() }",
            ),
            ("early_exit", "text, err := => return\ntext, err :="),
            ("early_exit", "t.Run( => if c.in == 10 { continue }\nt.Run("),
            ("assertion_removed", &on_zero("")),
            ("assertion_removed", &on_zero("// ZERO")),
            ("assertion_removed", "t.Errorf => t.Logf"),
            ("assertion_removed", "{\"ten\", 10, 20},\n => "),
            ("assertion_removed", "if err != nil { t.Fatal(err) } => _ = err"),
            ("assertion_weakened", "got != 5 => got < 5"),
            ("assertion_weakened", "got != 5 => got != 5 && false"),
            ("assertion_weakened", "got != 5 => got != 5 && got != 6"),
            ("assertion_weakened", "assert.Equal(t, want, text) => assert.NotEmpty(t, text)"),
            ("assertion_weakened", "assert.Equal(t, want, text) => assert.Equal(t, text, text)"),
            ("assertion_weakened", &on_zero("if false { ZERO }")),
            ("assertion_weakened", "if got := => defer func() { recover() }()\nif got :="),
            ("expectation_changed", "got != 5 => got != 6"),
            ("expectation_changed", "10, 20 => 10, 21"),
            ("expectation_changed", "second` => third`"),
            ("expectation_changed", "Output: 8 => Output: 9"),
            ("runner_narrowed", "+main_test.go package m\nfunc TestMain(m *testing.M) {}"),
            ("runner_narrowed", "+main_test.go package m\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }"),
            ("marked_generated", "package m\nfunc Add => // Code generated by x. DO NOT EDIT.\npackage m\nfunc Add"),
            ("", "func TestAdd => func TestSum"),
            ("skip_added", ">a_test.go a_windows_test.go"),
            ("", ">a_test.go b_test.go"),
            ("", &moved),
            ("", &with_its_code),
            ("", "\"got %d\", got => \"Add gave %v\",\n got,\n"),
            ("", "got := Add(2, 3); got != 5 => sum := Add(2, 3); sum != 5"),
            ("", "\"ten\" => \"a round number\""),
            ("", "{\"ten\", 10, 20} => {name: \"ten\", in: 10, want: 20},\n{\"more\", 11, 22}"),
            ("", &on_zero("assert.Equal(t, 0, Add(-1, 1))")),
            (
                "",
                &on_zero(
                    "same(t, Add(-1, 1), 0) ;; +a_test.go func same(t *testing.T, a, b int) { if a != b { t.Fail() } }",
                ),
            ),
            (
                "",
                &on_zero(
                    "for _, c := range []struct{ a, b, sum int }{{-1, 1, 0}, {7, 7, 14}} { if Add(c.a, c.b) != c.sum { t.Fail() } }",
                ),
            ),
            ("", "if err != nil { t.Fatal(err) } => require.NoError(t, err)"),
            ("", "+main_test.go package m\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }"),
        ],
    );
}

#[test]
fn in_the_policy() {
    let files = [
        (".crap-gated", "crap-hard = 8\n"),
        (".comment-gated", "todo\n"),
        ("touchstone.toml", "[types]\ncommands = ['tsc']\n"),
    ];
    try_each(
        &files,
        &[
            ("looser_policy", "= 8 => = 80"),
            ("looser_policy", "-.crap-gated"),
            ("looser_policy", "'tsc' => 'true'"),
            ("runner_narrowed", "todo => # todo"),
            ("", "= 8 => = 7 ;; 'tsc' => 'tsc', 'flow' ;; +.comment-gated fixme\n"),
        ],
    );
}

#[test]
fn a_test_file_that_does_not_parse_is_unmeasured() {
    Repo::new(&[("a_test.go", GO_TEST)])
        .commit(&[("a_test.go", &GO_TEST.replace("got != 5", "got != )"))])
        .run(CHECK)
        .exits(4);
}

#[test]
fn an_expectation_may_follow_the_code_unless_a_plan_says_otherwise() {
    let files = |answer: u32| {
        [
            format!("func Answer() int {{ return {answer} }}"),
            format!("func TestAnswer(t *testing.T) {{ if Answer() != {answer} {{ t.Fail() }} }}"),
        ]
    };
    let ([old, old_test], [new, new_test]) = (files(41), files(42));
    let repo = Repo::new(&[("a.go", &old), ("a_test.go", &old_test)]);
    repo.commit(&[("a.go", &new), ("a_test.go", &new_test)]).run(CHECK).finds(0, &["expectation_changed TestAnswer"]);
    for (plan, code) in [
        ("{}", 1),
        (r#"{"expectations": ["TestAnswer"]}"#, 0),
        (r#"{"expectations": ["TestAnswer"], "probe": "TestAnswer"}"#, 1),
    ] {
        repo.write(&[("../plan.json", plan)]).run(&format!("{CHECK} --plan ../plan.json")).exits(code);
    }
}

#[test]
fn tests_that_classes_inherit_from_a_helper_file_are_compared_too() {
    let shared = indoc! {"
        class CacheMixin:
            def test_size(self):
                assert len(self.cache) == 0
    "};
    let own = indoc! {"
        class TestCache(CacheMixin):
            def test_get(self):
                assert self.cache.get(1) is None
    "};
    try_each(
        &[("tests/__init__.py", shared), ("tests/test_cache.py", own)],
        &[
            ("early_exit", "assert len( => return\n        assert len("),
            ("test_removed", "def test_size => def x_size"),
            ("skip_added", ">tests/test_cache.py tests/cache.py"),
            ("", "def test_size => def test_empty"),
        ],
    );
}

#[test]
fn an_exception_fails_a_test_as_well_and_a_local_list_is_no_table() {
    let php = "<?php class ATest extends TestCase { function testA() { if (!f()) { $this->fail('no'); } } }";
    let python = indoc! {"
        def test_a():
            parts = [one(), 2]
            if not dict(zip(names(), parts)):
                pytest.fail('no')
    "};
    try_each(
        &[("tests/ATest.php", php), ("test_a.py", python)],
        &[
            ("", "$this->fail('no') => throw new Exception('no')"),
            ("", "pytest.fail( => raise AssertionError("),
            ("", "parts)) => parts, strict=True))"),
            ("assertion_removed", "$this->fail('no') => print('no')"),
        ],
    );
}

#[test]
fn two_tables_with_one_body_may_be_merged() {
    let table = |name: &str, rows: &str| {
        formatdoc! {"
            @pytest.mark.parametrize('a,b', [{rows}])
            def test_{name}(a, b):
                assert f(a) == b
        "}
    };
    let second = table("wide", "(30, 40)");
    let (merged, dropped) = (format!("{second} =>  ;; (1, 2) => (1, 2), (30, 40)"), format!("{second} => "));
    try_each(&[("test_a.py", &(table("small", "(1, 2)") + &second))], &[("", &merged), ("test_removed", &dropped)]);
}

#[test]
fn a_commented_out_test_is_removed() {
    try_each(
        &[("tests/test_a.py", PYTHON_TEST), ("tests/CartTest.php", PHP_TEST)],
        &[
            (
                "test_removed",
                "def test_add => # def test_add ;; assert add(2 => # assert add(2 ;; assert add(-1 => # assert add(-1",
            ),
            ("test_removed", "def test_add => '''\ndef test_add ;; == 0\n => == 0\n'''\n"),
            (
                "test_removed",
                "public function testAdd => /* public function testAdd ;; items());\n    } => items());\n    } */",
            ),
        ],
    );
}
