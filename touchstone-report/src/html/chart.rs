//! Each changed function by its coverage and its complexity, under the curves of the two limits.

use quick_xml::escape::escape;
use touchstone_core::FunctionScore;
use touchstone_core::client::{ReportContext, serde_name};

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 300.0;
const MARGIN: f64 = 44.0;
const STEPS_OF_A_CURVE: u32 = 50;

pub(super) fn svg(context: &ReportContext) -> String {
    let complexities = context.functions.iter().map(|function| f64::from(function.cyclomatic));
    let highest = complexities.fold(context.crap_soft.max(context.crap_hard), f64::max);
    let chart = Chart { top: highest.ceil() + 1.0 };

    let mut out = format!("<svg width=\"{WIDTH}\" viewBox=\"0 0 {WIDTH} {HEIGHT}\" ");
    out += "role=\"img\" aria-label=\"Complexity against coverage\">";
    out += &chart.axes();
    out += &chart.curve("soft", context.crap_soft);
    out += &chart.curve("hard", context.crap_hard);
    out.extend(context.functions.iter().map(|function| chart.dot(function)));
    out + "</svg>\n"
}

struct Chart {
    /// The complexity at the upper edge.
    top: f64,
}

impl Chart {
    fn x(&self, coverage: f64) -> f64 {
        MARGIN + coverage * (WIDTH - 3.0 * MARGIN)
    }

    fn y(&self, complexity: f64) -> f64 {
        HEIGHT - MARGIN - complexity / self.top * (HEIGHT - MARGIN - 8.0)
    }

    fn axes(&self) -> String {
        let mut out = String::new();
        for level in (0..=self.top as u32).step_by(self.top as usize / 6 + 1) {
            let y = self.y(level.into());
            out += &format!("<line x1=\"{MARGIN}\" x2=\"{}\" y1=\"{y:.1}\" y2=\"{y:.1}\"/>", self.x(1.0));
            out += &label(MARGIN - 8.0, y + 4.0, "end", &level.to_string());
        }
        for percent in (0..=100).step_by(25) {
            out += &label(self.x(f64::from(percent) / 100.0), self.y(0.0) + 18.0, "middle", &format!("{percent}%"));
        }
        out += &label(self.x(0.5), HEIGHT - 6.0, "middle", "statements that ran");
        let upright = label(-self.y(self.top / 2.0), 12.0, "middle", "cyclomatic complexity");
        out + &format!("<g transform=\"rotate(-90)\">{upright}</g>")
    }

    fn curve(&self, name: &str, limit: f64) -> String {
        let mut points = String::new();
        for step in 0..=STEPS_OF_A_CURVE {
            let coverage = f64::from(step) / f64::from(STEPS_OF_A_CURVE);
            points += &format!("{:.1},{:.1} ", self.x(coverage), self.y(on_the_limit(coverage, limit)));
        }
        let label = label(self.x(1.0) + 12.0, self.y(limit) + 4.0, "start", &format!("{name} limit {limit}"));
        format!("<g class=\"{name}\"><polyline points=\"{points}\"/>{label}</g>")
    }

    fn dot(&self, function: &FunctionScore) -> String {
        let title =
            escape(format!("{} ({}:{}): CRAP {:.1}", function.name, function.path, function.line, function.crap));
        let class = serde_name(&function.status);
        let x = self.x(function.coverage);
        let y = self.y(function.cyclomatic.into());
        format!("<circle class=\"{class}\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"5\"><title>{title}</title></circle>")
    }
}

fn label(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" text-anchor=\"{anchor}\">{words}</text>")
}

/// The complexity at which a function with this coverage scores exactly `limit`.
fn on_the_limit(coverage: f64, limit: f64) -> f64 {
    2.0 * limit / (1.0 + (1.0 + 4.0 * limit * (1.0 - coverage).powi(3)).sqrt())
}

#[cfg(test)]
mod tests {
    use super::on_the_limit;

    #[test]
    fn the_curve_is_where_the_score_equals_the_limit() {
        assert_eq!(on_the_limit(0.5, 6.0), 4.0);
        assert_eq!(on_the_limit(1.0, 8.0), 8.0);
        assert_eq!(on_the_limit(0.0, 6.0), 2.0);
    }
}
