//! Expands words as far as their values are known, and follows the commands inside them.

use brush_parser::ParserOptions;
use brush_parser::ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect};
use brush_parser::word::{self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource};

use super::{State, Walker};
use crate::host::checkout::Checkout;

/// Stands in a word for a part whose value cannot be known.
pub const UNKNOWN: char = '\u{e000}';
/// Stands where an expansion splits a word.
pub(super) const BREAK: char = '\u{e001}';

pub fn is_known(word: &str) -> bool {
    !word.contains(UNKNOWN)
}

impl Walker<'_> {
    /// The words that one word becomes.
    pub(super) fn expand(&mut self, word: &str, state: &State) -> Vec<String> {
        let text = self.value(word, state, false);
        let is_quoted = word.contains(['"', '\'']) && !word.contains("$@");
        text.split(BREAK).filter(|part| !part.is_empty() || (is_quoted && text.is_empty())).map(Into::into).collect()
    }

    pub(super) fn value(&mut self, word: &str, state: &State, is_quoted: bool) -> String {
        let pieces = word::parse(word, &ParserOptions::default());
        pieces.map_or(UNKNOWN.into(), |pieces| self.joined(word, &pieces, state, is_quoted))
    }

    /// Follows the commands in text that is no word.
    pub(super) fn substitutions(&mut self, text: &str, state: &State) {
        self.document(text, state);
    }

    fn document(&mut self, text: &str, state: &State) -> String {
        let pieces = word::parse_heredoc(text, &ParserOptions::default());
        pieces.map_or(UNKNOWN.into(), |pieces| self.joined(text, &pieces, state, true))
    }

    fn joined(&mut self, word: &str, pieces: &[WordPieceWithSource], state: &State, is_quoted: bool) -> String {
        let split = |value: Option<String>| match value {
            Some(value) if is_quoted => value,
            Some(value) => value.replace(char::is_whitespace, &BREAK.to_string()),
            None => UNKNOWN.into(),
        };
        let mut text = String::new();
        for WordPieceWithSource { piece, start_index, end_index } in pieces {
            text += &match piece {
                WordPiece::Text(text) if !is_quoted => text.replace(['*', '?'], &UNKNOWN.to_string()),
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => text.clone(),
                WordPiece::AnsiCQuotedText(text) => text.replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'"),
                WordPiece::EscapeSequence(text) => text[1..].trim_end_matches('\n').to_owned(),
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.joined(word, inner, state, true)
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => state.variable("HOME").unwrap_or(UNKNOWN.into()),
                WordPiece::TildeExpansion(_) => UNKNOWN.into(),
                WordPiece::ParameterExpansion(ParameterExpr::Parameter { parameter, indirect: false }) => {
                    split(match parameter {
                        Parameter::Named(name) => state.variable(name),
                        Parameter::Positional(number) => state.variable(&number.to_string()),
                        Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => state.variable("@"),
                        _ => None,
                    })
                }
                WordPiece::ParameterExpansion(_) => {
                    let inside = word.get(start_index + 1..*end_index).filter(|inside| inside.contains(['(', '`']));
                    inside.into_iter().for_each(|inside| self.substitutions(inside, state));
                    UNKNOWN.into()
                }
                WordPiece::ArithmeticExpression(sum) => {
                    self.substitutions(&sum.value, state);
                    UNKNOWN.into()
                }
                WordPiece::CommandSubstitution(script) => split(self.output_of(script, state)),
                WordPiece::BackquotedCommandSubstitution(script) => {
                    split(self.output_of(&script.replace("\\\\", "\\").replace("\\$", "$"), state))
                }
            };
        }
        text
    }

    /// Known only for the few commands with which people name a folder, a branch or a program.
    fn output_of(&mut self, script: &str, state: &State) -> Option<String> {
        let (was_piped, input) = (std::mem::take(&mut self.is_piped), self.input.take());
        self.script(script, state.clone());
        (self.is_piped, self.input) = (was_piped, input);
        let checkout = || Checkout::around(state.folder.as_ref()?);
        match script.split_whitespace().collect::<Vec<_>>()[..] {
            ["pwd"] => state.variable("PWD"),
            ["which", name] | ["command", "-v", name] => Some(name.to_owned()),
            ["mktemp", "-d"] => Some("/nonexistent/mktemp".to_owned()),
            ["git", "rev-parse", "--show-toplevel"] => Some(checkout()?.root.to_string_lossy().into_owned()),
            ["git", "branch", "--show-current"] | ["git", "rev-parse", "--abbrev-ref", "HEAD"] => {
                state.plans.branch_in(&checkout()?)
            }
            _ => None,
        }
    }

    pub(super) fn redirect(&mut self, redirect: &IoRedirect, state: &State) {
        let (target, writes) = match redirect {
            IoRedirect::File(_, kind, Target::Filename(word)) => {
                (word, !matches!(kind, Kind::Read | Kind::DuplicateInput))
            }
            IoRedirect::OutputAndError(word, _) => (word, true),
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, inner)) => {
                return drop(self.list(&inner.list, vec![state.clone()]));
            }
            IoRedirect::File(..) => return,
            IoRedirect::HereString(_, word) => return self.input = Some(self.value(&word.value, state, true)),
            IoRedirect::HereDocument(_, here) => {
                let body = &here.doc.value;
                return self.input =
                    Some(if here.requires_expansion { self.document(body, state) } else { body.clone() });
            }
        };
        if let Some(path) = state.path(&self.expand(&target.value, state).concat()).filter(|_| writes) {
            self.observer.redirect(path);
        }
    }
}

impl State {
    pub(super) fn variable(&self, name: &str) -> Option<String> {
        match name {
            "PWD" => self.folder.as_ref().map(|folder| folder.to_string_lossy().into_owned()),
            _ => self.variables.get(name).cloned(),
        }
    }

    pub(super) fn set_arguments(&mut self, args: &[String]) {
        self.variables.retain(|name, _| name.parse::<u32>().is_err());
        self.variables.extend(args.iter().enumerate().map(|(index, arg)| ((index + 1).to_string(), arg.clone())));
        self.variables.insert("@".to_owned(), args.join(&BREAK.to_string()));
    }
}
