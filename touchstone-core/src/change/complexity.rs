//! Cyclomatic complexity (McCabe) and cognitive complexity (SonarSource), from a language's decisions.

use std::collections::HashMap;

use crate::language::{Complexity, Decision, Declaration, Syntax, line_of, walk};

#[derive(Debug, Clone, Default)]
pub(crate) struct Counts {
    pub cyclomatic: u32,
    pub cognitive: u32,
    /// The line and the keyword of each thing that added to the cyclomatic count.
    pub branches: Vec<(u32, &'static str)>,
}

pub(crate) fn count(rules: &dyn Complexity, function: &Declaration<'_>, file: &Syntax) -> Counts {
    let mut branches = Vec::new();
    let mut cognitive = CognitiveCount::default();
    // Where each level of nesting around the current node ends.
    let mut nesting_ends: Vec<usize> = Vec::new();
    walk(function.node, |step| {
        while nesting_ends.last().is_some_and(|&end| end <= step.node.start_byte()) {
            nesting_ends.pop();
        }
        if rules.is_bare_body(step) {
            nesting_ends.push(step.node.end_byte());
        }
        if let Some(decision) = rules.decision(step, function, file) {
            if let Some(keyword) = branch_keyword(decision) {
                branches.push((line_of(step.node), keyword));
            }
            cognitive.add(decision, nesting_ends.len() as u32);
        }
        if rules.nests(step) {
            nesting_ends.push(step.node.end_byte());
        }
        true
    });
    Counts { cyclomatic: 1 + branches.len() as u32, cognitive: cognitive.total, branches }
}

/// The keyword of a decision that adds a path through the function.
fn branch_keyword(decision: Decision) -> Option<&'static str> {
    match decision {
        Decision::Branch(keyword) | Decision::Filter(keyword) => Some(keyword),
        Decision::Logical { operator, .. } => Some(operator),
        Decision::ElseIf => Some("else if"),
        Decision::Case => Some("case"),
        Decision::Else | Decision::Jump | Decision::Switch | Decision::Recursion => None,
    }
}

#[derive(Default)]
struct CognitiveCount {
    total: u32,
    /// The last operator seen in each boolean expression.
    last_operators: HashMap<usize, &'static str>,
    is_recursive: bool,
}

impl CognitiveCount {
    fn add(&mut self, decision: Decision, nesting: u32) {
        match decision {
            Decision::Branch(_) | Decision::Switch => self.total += 1 + nesting,
            Decision::Filter(_) | Decision::ElseIf | Decision::Else | Decision::Jump => self.total += 1,
            Decision::Case => {}
            // A run of one operator counts once: `a && b && c` costs 1, and `a && b || c` costs 2.
            Decision::Logical { operator, expression } => {
                let previous = self.last_operators.insert(expression, operator);
                if previous != Some(operator) {
                    self.total += 1;
                }
            }
            Decision::Recursion => {
                if !self.is_recursive {
                    self.total += 1;
                }
                self.is_recursive = true;
            }
        }
    }
}
