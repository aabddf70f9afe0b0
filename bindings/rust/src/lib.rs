//! Dead code, CRAP and mutation gates, with every supported language registered.
//!
//! ```no_run
//! let request = touchstone::CheckRequest { base: Some("main".into()), ..Default::default() };
//! let report = touchstone::new().check(&request)?;
//! assert_eq!(report.verdict, touchstone::Verdict::Pass);
//! # Ok::<(), touchstone::Error>(())
//! ```

pub use touchstone_core::*;

/// The gates for every supported language.
pub fn new() -> Touchstone {
    Touchstone::new(vec![
        Box::new(touchstone_lang_go::Go),
        Box::new(touchstone_lang_python::Python),
        Box::new(touchstone_lang_php::Php),
    ])
}
