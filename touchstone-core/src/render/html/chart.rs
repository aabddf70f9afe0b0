//! Each changed function by its coverage and its complexity, under the curves of the two limits.

use quick_xml::escape::escape;

use crate::FunctionScore;
use crate::model::spelled;

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 300.0;
const MARGIN: f64 = 44.0;

/// The complexity at which a function with this coverage scores exactly `limit`.
fn on_the_limit(coverage: f64, limit: f64) -> f64 {
    2.0 * limit / (1.0 + (1.0 + 4.0 * limit * (1.0 - coverage).powi(3)).sqrt())
}

pub fn svg(functions: &[FunctionScore], limits: [f64; 2]) -> String {
    let top =
        functions.iter().map(|function| f64::from(function.cyclomatic)).chain(limits).fold(0.0, f64::max).ceil() + 1.0;
    let x = |coverage: f64| MARGIN + coverage * (WIDTH - 3.0 * MARGIN);
    let y = |complexity: f64| HEIGHT - MARGIN - complexity / top * (HEIGHT - MARGIN - 8.0);
    let text = |x: f64, y: f64, anchor: &str, words: String| {
        format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{words}</text>")
    };
    let mut out = format!(
        "<svg width=\"{WIDTH}\" viewBox=\"0 0 {WIDTH} {HEIGHT}\" role=\"img\" aria-label=\"Complexity against coverage\">"
    );
    for level in (0..=top as u32).step_by(top as usize / 6 + 1).map(f64::from) {
        out += &format!("<line x1=\"{MARGIN}\" x2=\"{}\" y1=\"{1:.1}\" y2=\"{1:.1}\"/>", x(1.0), y(level));
        out += &text(MARGIN - 8.0, y(level) + 4.0, "end", level.to_string());
    }
    out.extend(
        (0..=4).map(|quarter| text(x(f64::from(quarter) / 4.0), y(0.0) + 18.0, "middle", format!("{}%", 25 * quarter))),
    );
    out += &text(x(0.5), HEIGHT - 6.0, "middle", "statements that ran".to_owned());
    out += &format!(
        "<g transform=\"rotate(-90)\">{}</g>",
        text(-y(top / 2.0), 12.0, "middle", "cyclomatic complexity".to_owned())
    );
    for (name, limit) in ["soft", "hard"].into_iter().zip(limits) {
        let points = (0..=50)
            .map(|step| f64::from(step) / 50.0)
            .map(|coverage| format!("{:.1},{:.1} ", x(coverage), y(on_the_limit(coverage, limit))));
        let label = text(x(1.0) + 12.0, y(limit) + 4.0, "start", format!("{name} limit {limit}"));
        out += &format!("<g class=\"{name}\"><polyline points=\"{}\"/>{label}</g>", points.collect::<String>());
    }
    for function in functions {
        let title =
            escape(format!("{} ({}:{}): CRAP {:.1}", function.name, function.path, function.line, function.crap))
                .into_owned();
        let (class, cx, cy) = (spelled(&function.status), x(function.coverage), y(function.cyclomatic.into()));
        out +=
            &format!("<circle class=\"{class}\" cx=\"{cx:.1}\" cy=\"{cy:.1}\" r=\"5\"><title>{title}</title></circle>");
    }
    out + "</svg>\n"
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_curve_is_where_the_score_equals_the_limit() {
        assert_eq!(
            (super::on_the_limit(0.5, 6.0), super::on_the_limit(1.0, 8.0), super::on_the_limit(0.0, 6.0)),
            (4.0, 8.0, 2.0)
        );
    }
}
