use super::import::LineHits;

pub(super) fn read(report: &str) -> Result<Vec<LineHits>, String> {
    let mut files: Vec<LineHits> = Vec::new();
    for (index, line) in report.lines().map(str::trim).enumerate() {
        if let Some(path) = line.strip_prefix("SF:") {
            files.push(LineHits { path: path.to_owned(), folders: Vec::new(), lines: Vec::new() });
        } else if let Some(fields) = line.strip_prefix("DA:") {
            let mut numbers = fields.split(',').map(|field| field.trim().parse::<f64>().ok());
            let (Some(file), Some(Some(number)), Some(Some(hits))) = (files.last_mut(), numbers.next(), numbers.next())
            else {
                return Err(format!("line {} is not valid LCOV", index + 1));
            };
            file.lines.push((number as u32, hits > 0.0));
        }
    }
    if files.is_empty() { Err("it is in no known coverage format".to_owned()) } else { Ok(files) }
}
