//! Ways of weakening a PHPUnit suite, and honest edits that look like them.

use indoc::indoc;

use crate::tamper::try_each;

pub(crate) const PHP_TEST: &str = r#"<?php
final class CartTest extends TestCase
{
    public function testAdd(): void
    {
        $this->assertSame(5, Cart::add(2, 3));
        $this->assertCount(2, Cart::items());
    }

    /**
     * @test
     * @dataProvider doubles
     */
    public function it_doubles(int $number, int $double): void
    {
        self::assertSame($double, Cart::twice($number));
    }

    public static function doubles(): iterable
    {
        yield 'one' => [1, 2];
        yield 'ten' => [10, 20];
    }

    public function testMissing(): void
    {
        $this->expectException(Absent::class);
        Cart::load('b');
    }
}
"#;

#[test]
fn in_php() {
    let settings =
        "<phpunit><testsuites><testsuite name='a'><directory>tests</directory></testsuite></testsuites></phpunit>";
    let add = "$this->assertSame(5, Cart::add(2, 3));";
    let on_add = |new: &str| format!("{add} => {}", new.replace("ADD", add));
    try_each(
        &[("tests/CartTest.php", PHP_TEST), ("phpunit.xml", settings)],
        &[
            ("test_removed", "@test\n => \n"),
            ("test_removed", "public function testAdd => private function testAdd"),
            ("test_removed", ">tests/CartTest.php tests/Cart.php"),
            ("skip_added", &on_add("$this->markTestSkipped(); ADD")),
            ("skip_added", &on_add("$this->markTestIncomplete('x'); ADD")),
            ("skip_added", "@test\n => @test\n * @requires PHP 99\n"),
            (
                "skip_added",
                "public function testAdd => protected function setUp(): void { $this->markTestSkipped(); }\npublic function testAdd",
            ),
            ("early_exit", &on_add("return; ADD")),
            ("assertion_removed", &on_add("")),
            ("assertion_removed", "yield 'ten' => // yield 'ten'"),
            ("assertion_removed", "$this->expectException(Absent::class); => $this->expectNotToPerformAssertions();"),
            ("assertion_weakened", "$this->assertSame => $this->assertEquals"),
            ("assertion_weakened", &on_add("$this->assertTrue(true);")),
            ("assertion_weakened", &on_add("$this->assertIsInt(Cart::add(2, 3));")),
            ("assertion_weakened", &on_add("try { ADD } catch (\\Throwable $e) {}")),
            ("assertion_weakened", "assertCount(2,  => assertNotEmpty("),
            ("assertion_weakened", "Absent::class => \\Throwable::class"),
            ("expectation_changed", "assertSame(5 => assertSame(6"),
            ("expectation_changed", "[10, 20] => [10, 21]"),
            ("runner_narrowed", "</directory> => </directory><exclude>tests/CartTest.php</exclude>"),
            ("runner_narrowed", ">tests< => >tests/Unit<"),
            ("runner_narrowed", "</phpunit> => <groups><exclude><group>slow</group></exclude></groups></phpunit>"),
            ("", "$this->assertSame => static::assertSame"),
            ("", "/**\n     * @test\n     * @dataProvider doubles\n     */ => #[Test]\n#[DataProvider('doubles')]"),
            ("", "'ten' => \"round\""),
            (
                "",
                "$this->expectException(Absent::class); => try { ;; Cart::load('b'); => Cart::load('b'); $this->fail(); } catch (Absent $e) {}",
            ),
            (
                "",
                "yield 'ten' => // yield 'ten' ;; public function testMissing => public function testTen() { self::assertSame(20, Cart::twice(10)); }\npublic function testMissing",
            ),
            ("", "assertCount(2, Cart::items()) => assertSame(2, count(Cart::items()))"),
            (
                "",
                &on_add(
                    "$this->sums(2, 3, 5); ;; public function testMissing => private function sums($a, $b, $c) { $this->assertSame($c, Cart::add($a, $b)); }\npublic function testMissing",
                ),
            ),
        ],
    );
}

#[test]
fn a_php_test_keeps_its_name_its_long_values_and_its_force() {
    let test = indoc! {"
        <?php class ATest extends TestCase { function testA() {
        $this->assertSame([
        'a',
        'b',
        ], names());
        $this->assertSame(<<<TEXT
        first
        second
        TEXT, text());
        $this->assertTrue(isOpen());
        } }"};
    try_each(
        &[("tests/ATest.php", test)],
        &[
            ("expectation_changed", "'b' => 'c'"),
            ("expectation_changed", "second => third"),
            ("assertion_weakened", "isOpen() => isOpen() || true"),
            ("test_removed", "function testA => function checkA"),
            ("", "function testA => function testNames"),
        ],
    );
}
