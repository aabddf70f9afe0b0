//! Cyclomatic complexity (McCabe) and cognitive complexity (SonarSource), from a language's decisions.

use std::collections::HashMap;

use crate::language::{Complexity, Decision, Declaration, Syntax, line_of, walk};

#[derive(Debug, Clone, Default)]
pub struct Counts {
    pub cyclomatic: u32,
    pub cognitive: u32,
    /// The line and the keyword of each thing that added to the cyclomatic count.
    pub branches: Vec<(u32, &'static str)>,
}

pub fn count(rules: &dyn Complexity, function: &Declaration<'_>, file: &Syntax) -> Counts {
    let (mut branches, mut cognitive) = (Vec::new(), 0);
    let mut nested_until: Vec<usize> = Vec::new();
    let mut last_operator = HashMap::new();
    let mut recursive = false;
    walk(function.node, |step| {
        while nested_until.last().is_some_and(|&end| end <= step.node.start_byte()) {
            nested_until.pop();
        }
        nested_until.extend(rules.is_bare_body(step).then(|| step.node.end_byte()));
        let nesting = nested_until.len() as u32;
        if let Some(decision) = rules.decision(step, function, file) {
            let (branch, cost) = match decision {
                Decision::Branch(keyword) => (Some(keyword), 1 + nesting),
                Decision::Filter(keyword) => (Some(keyword), 1),
                Decision::ElseIf => (Some("else if"), 1),
                Decision::Else | Decision::Jump => (None, 1),
                Decision::Switch => (None, 1 + nesting),
                Decision::Case => (Some("case"), 0),
                Decision::Logical { operator, expression } => {
                    (Some(operator), u32::from(last_operator.insert(expression, operator) != Some(operator)))
                }
                Decision::Recursion => (None, u32::from(!std::mem::replace(&mut recursive, true))),
            };
            branches.extend(branch.map(|keyword| (line_of(step.node), keyword)));
            cognitive += cost;
        }
        if rules.nests(step) {
            nested_until.push(step.node.end_byte());
        }
        true
    });
    Counts { cyclomatic: 1 + branches.len() as u32, cognitive, branches }
}
