use crate::python::project;
use crate::repo::{Repo, Run};

const CHECK: &str = "check --staged --gate deadcode";

fn added_to_application(files: &[(&str, &str)]) -> Run {
    Repo::new(&[]).stage(files).run(CHECK)
}

#[test]
fn functions_methods_and_classes_die() {
    let code = "def main(): Cart().total()\ndef ping(): pong()\ndef pong(): ping()\n\
                class Cart:\n  def __len__(self): return self._size()\n  def _size(self): pass\n  def total(self): pass\n  def unused(self): 'unused'\n\
                class Orphan:\n  def total(self): pass\nif __name__ == '__main__': main()\n";
    added_to_application(&[("app.py", code)])
        .finds(1, &["dead Cart.unused", "dead Orphan", "dead ping", "dead pong"])
        .says("application");
}

#[test]
fn imports_are_resolved_so_a_namesake_keeps_nothing_alive() {
    let run = added_to_application(&[
        (
            "src/app/main.py",
            "from app.compat import go\nfrom . import b as other\nimport app.d\ngo(); other.run(); app.d.run()\ndef f(run): run()\nf(1)\n",
        ),
        ("src/app/compat.py", "from .a import run as go\n"),
        ("src/app/a.py", "def run(): return 1\n"),
        ("src/app/b.py", "def run(): return 2\n"),
        ("src/app/c.py", "def run(): return 3\n"),
        ("src/app/d.py", "def run(): return 4\n"),
    ]);
    assert_eq!(run.rows("findings", "path"), ["src/app/c.py"]);
}

#[test]
fn removing_the_last_call_blocks_although_its_import_stays() {
    let repo = Repo::new(&[
        ("main.py", "from lib import work\nwork()\n"),
        ("lib.py", "def work(): _step()\ndef _step(): pass\ndef forgotten(): pass\n"),
    ]);
    repo.stage(&[("main.py", "from lib import work\n")]).run(CHECK).finds(1, &["dead _step", "dead work"]);
}

#[test]
fn a_librarys_public_names_are_alive() {
    let repo = project("", &[]);
    repo.stage(&[
        ("src/shop/__init__.py", "from ._core import exported\n"),
        ("src/shop/_core.py", "__all__ = ['listed']\ndef exported(): pass\ndef listed(): pass\ndef hidden(): pass\n"),
        (
            "src/shop/api.py",
            "def public(): pass\ndef _private(): pass\nclass A:\n  def method(self): pass\n  def _helper(self): pass\n",
        ),
    ]);
    repo.run(CHECK).finds(1, &["dead A._helper", "dead _private", "dead hidden"]).says("library");
}

#[test]
fn frameworks_strings_templates_and_settings_keep_code_alive() {
    let registered = "@app.route('/')\ndef flask(): pass\n@router.get('/')\nasync def fastapi(user=Depends(current)): pass\ndef current(): pass\n\
        @click.command()\ndef cli(): pass\n@shared_task\ndef celery(): pass\n\
        class User(BaseModel):\n  @field_validator('a')\n  def check(cls, v): pass\n  class Config: pass\n\
        class Row(Base):\n  @hybrid_property\n  def size(self): pass\n\
        class Command(BaseCommand):\n  def handle(self): User()\n  def add_arguments(self, parser): pass\n\
        class Timing:\n  def process_view(self): pass\nMIDDLEWARE = ['app.Timing']\n\
        class Page:\n  def in_template(self): pass\n  def by_literal(self): pass\n  def visit_name(self): pass\n\
        getattr(Page(), 'by_literal'); getattr(page, f'visit_{kind}')\n\
        class Paging:\n  def get_queryset(self): pass\nclass List(Paging, ListView): pass\n\
        def script(): pass\ndef annotated(a: 'list[Hinted]'): pass\nclass Hinted: pass\ntable = [annotated]\n";
    added_to_application(&[
        ("app.py", registered),
        ("templates/page.html", "{{ page.in_template }}"),
        ("pyproject.toml", "[project.scripts]\nrun = 'app:script'\n"),
        ("starred.py", "def taken(): pass\n"),
        ("compat.py", "from starred import *\n"),
    ])
    .finds(0, &[]);
}

#[test]
fn code_that_only_tests_reach_is_noted() {
    added_to_application(&[
        ("app.py", "def early(): pass\n"),
        ("tests/test_app.py", "from app import early\ndef test_a(): early()\n"),
    ])
    .finds(0, &["test_only early"]);
}

#[test]
fn a_caller_on_another_platform_and_a_protocols_method_count() {
    let main = "import sys\nif sys.platform == 'win32':\n    from lib import on_windows\n    on_windows()\n\
                class Shape(Protocol):\n    def area(self): ...\nclass Square:\n    def area(self): return 1\n\
                def total(shape: Shape): return shape.area()\ntotal(Square())\n";
    added_to_application(&[("main.py", main), ("lib.py", "def on_windows(): pass\ndef unused(): pass\n")])
        .finds(1, &["dead unused"]);
}

#[test]
fn a_test_helper_package_does_not_block_the_branch() {
    let test = "from app.early import early\nfrom app.testing.fakes import fake\ndef test_a(): early(); fake()\n";
    Repo::new(&[])
        .commit(&[
            ("app/early.py", "def early(): pass\n"),
            ("app/testing/fakes.py", "def fake(): pass\n"),
            ("tests/test_a.py", test),
        ])
        .run("check --base main --gate deadcode")
        .finds(1, &["test_only early"]);
}
