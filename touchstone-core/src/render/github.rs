//! Workflow commands, which GitHub Actions shows on a pull request's lines.

use crate::Report;
use crate::model::spelled;

impl Report {
    pub fn github(&self) -> String {
        // The runner also takes `##[` for the start of a command, anywhere in a line.
        let data = |text: &str| {
            super::printable(&text.replace('\r', "")).replace('%', "%25").replace('\n', "%0A").replace("##[", "## [")
        };
        let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
        let mut out = String::new();
        for (gate, finding) in
            self.findings().filter(|(_, finding)| finding.waiver.as_ref().is_none_or(|waiver| waiver.proposed))
        {
            let file = (!finding.path.is_empty()).then(|| format!("file={},", property(&finding.path)));
            let line = (finding.line > 0).then(|| format!("line={},", finding.line));
            let text = [Some(&finding.message), finding.detail.as_ref(), Some(&finding.next)]
                .into_iter()
                .flatten()
                .cloned()
                .collect::<Vec<_>>();
            let (level, place) =
                (if finding.blocking { "error" } else { "notice" }, file.into_iter().chain(line).collect::<String>());
            out += &format!("::{level} {place}title={gate} {}::{}\n", property(&finding.id), data(&text.join("\n")));
        }
        out + &format!("Touchstone: {}\n", spelled(&self.verdict))
    }
}
