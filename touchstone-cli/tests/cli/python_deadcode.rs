use indoc::indoc;

use crate::python::project;
use crate::repo::{Repo, Run};

const CHECK: &str = "check --staged --gate deadcode";

fn added_to_application(files: &[(&str, &str)]) -> Run {
    Repo::new(&[]).stage(files).run(CHECK)
}

#[test]
fn functions_methods_and_classes_die() {
    let code = indoc! {"
        def main(): Cart().total()
        def ping(): pong()
        def pong(): ping()
        class Cart:
          def __len__(self): return self._size()
          def _size(self): pass
          def total(self): pass
          def unused(self): 'unused'
        class Orphan:
          def total(self): pass
        if __name__ == '__main__': main()
    "};
    added_to_application(&[("app.py", code)])
        .finds(1, &["dead Cart.unused", "dead Orphan", "dead ping", "dead pong"])
        .says("application");
}

#[test]
fn imports_are_resolved_so_a_namesake_keeps_nothing_alive() {
    let run = added_to_application(&[
        (
            "src/app/main.py",
            indoc! {"
                from app.compat import go
                from . import b as other
                import app.d
                go(); other.run(); app.d.run()
                def f(run): run()
                f(1)
            "},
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
        (
            "lib.py",
            indoc! {"
                def work(): _step()
                def _step(): pass
                def forgotten(): pass
            "},
        ),
    ]);
    repo.stage(&[("main.py", "from lib import work\n")]).run(CHECK).finds(1, &["dead _step", "dead work"]);
}

#[test]
fn a_librarys_public_names_are_alive() {
    let repo = project("", &[]);
    repo.stage(&[
        ("src/shop/__init__.py", "from ._core import exported\n"),
        (
            "src/shop/_core.py",
            indoc! {"
                __all__ = ['listed']
                def exported(): pass
                def listed(): pass
                def hidden(): pass
            "},
        ),
        (
            "src/shop/api.py",
            indoc! {"
                def public(): pass
                def _private(): pass
                class A:
                  def method(self): pass
                  def _helper(self): pass
            "},
        ),
    ]);
    repo.run(CHECK).finds(1, &["dead A._helper", "dead _private", "dead hidden"]).says("library");
}

#[test]
fn frameworks_strings_templates_and_settings_keep_code_alive() {
    let registered = indoc! {"
        @app.route('/')
        def flask(): pass
        @router.get('/')
        async def fastapi(user=Depends(current)): pass
        def current(): pass
        @click.command()
        def cli(): pass
        @shared_task
        def celery(): pass
        class User(BaseModel):
          @field_validator('a')
          def check(cls, v): pass
          class Config: pass
        class Row(Base):
          @hybrid_property
          def size(self): pass
        class Command(BaseCommand):
          def handle(self): User()
          def add_arguments(self, parser): pass
        class Timing:
          def process_view(self): pass
        MIDDLEWARE = ['app.Timing']
        class Page:
          def in_template(self): pass
          def by_literal(self): pass
          def visit_name(self): pass
        getattr(Page(), 'by_literal'); getattr(page, f'visit_{kind}')
        class Paging:
          def get_queryset(self): pass
        class List(Paging, ListView): pass
        def script(): pass
        def annotated(a: 'list[Hinted]'): pass
        class Hinted: pass
        table = [annotated]
    "};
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
    let main = indoc! {"
        import sys
        if sys.platform == 'win32':
            from lib import on_windows
            on_windows()
        class Shape(Protocol):
            def area(self): ...
        class Square:
            def area(self): return 1
        def total(shape: Shape): return shape.area()
        total(Square())
    "};
    added_to_application(&[("main.py", main), ("lib.py", "def on_windows(): pass\ndef unused(): pass\n")])
        .finds(1, &["dead unused"]);
}

#[test]
fn a_test_helper_package_does_not_block_the_branch() {
    let test = indoc! {"
        from app.early import early
        from app.testing.fakes import fake
        def test_a(): early(); fake()
    "};
    Repo::new(&[])
        .commit(&[
            ("app/early.py", "def early(): pass\n"),
            ("app/testing/fakes.py", "def fake(): pass\n"),
            ("tests/test_a.py", test),
        ])
        .run("check --base main --gate deadcode")
        .finds(1, &["test_only early"]);
}
