//! How PHPUnit spells the table's project. Versions 9 and 11 report results in different ways, so both are run.
//!
//! PHPUnit fails one row, which is left out. A class is compiled when a test first uses it, so `regression` reports
//! a syntax error there as that test's failure, and not as unmeasured.

use super::framework::{File, Framework};
use crate::php;
use crate::repo::Repo;

mod version_9 {
    test_every_row!(super::PHPUNIT_9, except source_that_does_not_compile_is_unmeasured);
}

mod version_11 {
    test_every_row!(super::PHPUNIT_11, except source_that_does_not_compile_is_unmeasured);
}

fn empty_project(version: u32) -> Repo {
    let repo = Repo::unborn();
    php::install(&repo, version);
    repo.commit(&[]).git("switch --create work");
    repo
}

const PHPUNIT_11: Framework = Framework { empty_project: || empty_project(11), ..PHPUNIT_9 };

const PHPUNIT_9: Framework = Framework {
    language: "php",
    empty_project: || empty_project(9),
    source: File {
        path: "src/Cart.php",
        text: r"<?php
namespace Shop;

final class Cart {
    public static function add(int $a, int $b): int {
        return $a + $b;
    }
}
",
    },
    wrong_source: File {
        path: "src/Cart.php",
        text: r"<?php
namespace Shop;

final class Cart {
    public static function add(int $a, int $b): int {
        return $a - $b;
    }
}
",
    },
    uncompilable_source: File {
        path: "src/Cart.php",
        text: r"<?php
namespace Shop;

final class Cart {
    public static function add(int $a, int $b): int {
        return $a +;
    }
}
",
    },
    function: "Cart::add",
    untested_source: File {
        path: "src/Refund.php",
        text: r"<?php
namespace Shop;

final class Refund {
    public static function subtract(int $a, int $b): int {
        return $a - $b;
    }
}
",
    },
    untested_function: "Refund::subtract",
    passing_test: File {
        path: "tests/PassingTest.php",
        text: r"<?php
namespace Shop;

final class PassingTest extends \PHPUnit\Framework\TestCase {
    public function testPasses(): void {
        $this->assertSame(5, Cart::add(2, 3));
    }
}
",
    },
    passing_test_id: r"Shop\PassingTest::testPasses",
    passing_test_symbol: "PassingTest::testPasses",
    failing_test: File {
        path: "tests/FailingTest.php",
        text: r"<?php
namespace Shop;

final class FailingTest extends \PHPUnit\Framework\TestCase {
    public function testFails(): void {
        $this->assertSame(5, Cart::add(2, 2));
    }
}
",
    },
    failing_test_id: r"Shop\FailingTest::testFails",
    skipped_test: File {
        path: "tests/SkippedTest.php",
        text: r"<?php
namespace Shop;

final class SkippedTest extends \PHPUnit\Framework\TestCase {
    public function testSkipped(): void {
        $this->markTestSkipped();
    }
}
",
    },
    test_with_cases: File {
        path: "tests/CasesTest.php",
        text: r"<?php
namespace Shop;

final class CasesTest extends \PHPUnit\Framework\TestCase {
    public static function cases(): array {
        return ['wrong' => [2], 'right' => [3]];
    }

    /** @dataProvider cases */
    #[\PHPUnit\Framework\Attributes\DataProvider('cases')]
    public function testCases(int $b): void {
        $this->assertSame(5, Cart::add(2, $b));
    }
}
",
    },
    right_case_finding: r"Shop\CasesTest::testCases#right",
    right_case_id: r"Shop\CasesTest::testCases#right",
    killing_test: File {
        path: "tests/ProcessTest.php",
        text: r"<?php
namespace Shop;

final class ProcessTest extends \PHPUnit\Framework\TestCase {
    public function testKills(): void {
        posix_kill(getmypid(), SIGKILL);
    }
}
",
    },
    killing_test_id: r"Shop\ProcessTest::testKills",
    failure_outside_tests: File {
        path: "tests/SetupTest.php",
        text: r"<?php
throw new RuntimeException('no database');
",
    },
    hanging_test: File {
        path: "tests/SleepingTest.php",
        text: r"<?php
namespace Shop;

final class SleepingTest extends \PHPUnit\Framework\TestCase {
    public function testHangs(): void {
        sleep(600);
    }
}
",
    },
};
