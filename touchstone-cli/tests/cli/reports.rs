//! The other formats of a report, and shards.

use indoc::formatdoc;

use crate::outside_tools::{CHROMIUM, installed};
use crate::repo::{Repo, Run};

const HOSTILE: &str = "</script></pre><img src=x> ``` | [a](b) ::error::x ##[error]y";

fn with_a_survivor() -> Repo {
    let source = formatdoc! {"
        func Sign(a int) string {{
        \tif a > 0 {{ /* é {HOSTILE} */
        \t\treturn \"plus\"
        \t}}
        \treturn \"minus\"
        }}"};
    let test = "func TestSign(t *testing.T) { if Sign(5) != \"plus\" || Sign(-5) != \"minus\" { t.Fail() } }";
    let repo = Repo::new(&[(".mutation-gated", "")]);
    repo.commit(&[("a, b.go", &source), ("a_test.go", test)]);
    repo
}

fn validate(repo: &Repo, format: &str, schema: &str) -> serde_json::Value {
    let run = repo.text(&format!("check --base main --format {format}")).exits(1);
    let script = "import json, jsonschema, sys; jsonschema.validate(json.load(open('../report.json')), json.load(open(sys.argv[1])))";
    let mut python = repo
        .write(&[("../report.json", &run.text)])
        .command(installed("target/venv/bin").join("python").to_str().unwrap(), "-c");
    Run::from(python.arg(script).arg(installed(schema)).output().unwrap()).exits(0);
    run.json
}

#[test]
fn sarif_and_strykers_report_fit_their_published_schemas() {
    let repo = with_a_survivor();
    let sarif = validate(&repo, "sarif", "target/schemas/sarif.json");
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(
        (&result["ruleId"], &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]),
        (&"mutation/survived".into(), &"a%2C%20b.go".into())
    );
    let stryker = validate(&repo, "stryker", "target/schemas/stryker.json");
    let survivor = stryker["files"]["a, b.go"]["mutants"]
        .as_array()
        .unwrap()
        .iter()
        .find(|mutant| mutant["status"] == "Survived")
        .unwrap();
    assert_eq!(
        survivor["location"],
        serde_json::json!({ "start": { "line": 3, "column": 7 }, "end": { "line": 3, "column": 8 } })
    );
    repo.text("score --format sarif").exits(2);
}

#[test]
fn source_stays_text_in_annotations_and_markdown() {
    let repo = with_a_survivor();
    let annotations =
        repo.text("mutate --format github").exits(1).says("::error file=a%2C b.go,line=3,title=mutation ").text;
    assert!(
        annotations.lines().all(|line| line.starts_with("::error file=") || line == "Touchstone: fail")
            && !annotations.contains("##[")
    );
    let markdown = repo.text("mutate --format markdown").exits(1).text;
    let outside: String = markdown.split("````").step_by(2).collect();
    assert!(markdown.contains(HOSTILE) && !outside.contains("<img"), "{markdown}");
}

#[test]
fn the_page_shows_the_scorecard_the_chart_and_each_survivor_in_a_browser() {
    let repo = with_a_survivor();
    repo.text("check --base main --html ../report.html").exits(1);
    let shown = Run::from(
        repo.command("sh", "-c")
            .arg(format!("{CHROMIUM} --dump-dom \"file://$SCRATCH/report.html\" 2>/dev/null"))
            .output()
            .unwrap(),
    );
    let page = shown
        .exits(0)
        .says("Confidence: LOW")
        .says("<mark>&gt;</mark>")
        .says("&lt;/script&gt;&lt;/pre&gt;&lt;img src=x&gt;")
        .says("hard limit 8")
        .text;
    assert_eq!(
        ["<circle", "<polyline", "<img", "<script", "http:", "https:"].map(|tag| page.matches(tag).count()),
        [1, 2, 0, 0, 0, 0]
    );
}

#[test]
fn four_shards_merged_equal_one_whole_run() {
    let repo = with_a_survivor();
    let sums: String = (0..8).map(|n| format!("func Sum{n}(a int) int {{ return a + {} }}\n", n + 2)).collect();
    repo.commit(&[("sums.go", &sums), ("sums_test.go", "func TestSum(t *testing.T) { if Sum1(1) != 4 { t.Fail() } }")]);
    let shard = |number: u32| {
        let run = repo.run(&format!("mutate --base main --shard {number}/4")).exits(1);
        repo.write(&[(&format!("../{number}.json"), &run.text)]);
        run.all("mutants").len()
    };
    let sizes = [1, 2, 3, 4].map(shard);
    assert!(sizes.iter().all(|&size| size as f64 <= 1.2 * sizes.iter().sum::<usize>() as f64 / 4.0), "{sizes:?}");
    repo.text("verify").exits(5).says("no record");
    let merged = repo.run("merge ../3.json ../1.json ../4.json ../2.json").exits(1);
    repo.text("verify").exits(5).says("mutation: fail");
    assert_eq!(merged.json, repo.run("mutate --base main").json);
    repo.text("merge ../1.json ../2.json ../4.json ../4.json").exits(2).says("shard 3/4 is missing");
    repo.commit(&[("a.txt", "")]);
    shard(3);
    repo.text("merge ../1.json ../2.json ../3.json ../4.json").exits(2).says("different trees");
    repo.text("mutate --shard 5/4").exits(2).says("no shard");
}

#[test]
fn completions_are_a_script_that_bash_accepts() {
    let repo = Repo::unborn();
    let script = repo.text("completions bash").exits(0).text
        + "\nCOMP_WORDS=(touchstone mut); COMP_CWORD=1; _touchstone touchstone mut; echo $COMPREPLY";
    Run::from(repo.write(&[("c.sh", &script)]).command("bash", "c.sh").output().unwrap()).exits(0).says("mutate");
}
