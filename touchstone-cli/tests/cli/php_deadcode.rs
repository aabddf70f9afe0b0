//! PHP that is reached without a plain call.

use indoc::indoc;

use crate::php::dead_in_application;
use crate::repo::Repo;

#[test]
fn a_function_passed_as_a_value_and_an_interfaces_method_are_alive() {
    let code = indoc! {"
        <?php
        class Bag implements Countable { function count(): int { return 1; } }
        count(new Bag());
        function by_name() {}
        function by_value() {}
        array_map('by_name', []); array_map(by_value(...), []);
        class Tools { static function a() {} static function b() {} static function c() {} static function unused() {} }
        array_map('Tools::a', []); array_map([Tools::class, 'b'], []); array_map(Tools::c(...), []);
    "};
    dead_in_application(&[("index.php", code)]).finds(1, &["dead Tools::unused"]);
}

#[test]
fn laravels_route_files_and_listeners_keep_code_alive() {
    let routes = indoc! {"
        <?php use App\\Pages;
        Route::get('/', [Pages::class, 'home']); Route::get('/a', 'App\\Legacy@about');
        Route::get('/b', App\\Single::class); Event::listen(Paid::class, App\\SendMail::class);
    "};
    let code = indoc! {"
        <?php namespace App;
        class Pages { function home() {} }
        class Legacy { function about() {} }
        class Single { function __invoke() {} }
        class SendMail { function handle($event) {} }
        class Orphan {}
    "};
    dead_in_application(&[("routes/web.php", routes), ("app/all.php", code)]).finds(1, &["dead Orphan"]);
}

#[test]
fn code_that_only_tests_reach_blocks_on_the_branch_unless_it_is_a_test_helper() {
    let test = "<?php class ATest extends TestCase { function testA() { new Fake(); new Early(); } }";
    Repo::new(&[])
        .commit(&[
            ("src/Testing/Fake.php", "<?php class Fake {}"),
            ("src/Early.php", "<?php class Early {}"),
            ("tests/ATest.php", test),
        ])
        .run("check --base main --gate deadcode")
        .finds(1, &["test_only Early"]);
}
