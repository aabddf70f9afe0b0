//! Expands words as far as their values are known, and follows the commands inside them.

use std::mem;

use brush_parser::ParserOptions;
use brush_parser::word::{self, Parameter, ParameterExpr, SpecialParameter, TildeExpr, WordPiece, WordPieceWithSource};

use super::{State, Walker};
use touchstone_core::client::Checkout;

/// Replaces a part of a word whose value cannot be known. It is a private-use character, which real text lacks.
pub(crate) const UNKNOWN: char = '\u{e000}';
/// Marks the places where an expansion splits a word into several.
pub(super) const WORD_BREAK: char = '\u{e001}';
/// Stands for the output of `mktemp -d`: a folder that will exist, and that is in no repository.
pub(crate) const TEMPORARY_FOLDER: &str = "/nonexistent/mktemp";

pub(crate) fn is_known(word: &str) -> bool {
    !word.contains(UNKNOWN)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quoting {
    /// In double quotes, in an assignment or in a here-document.
    Quoted,
    /// Values are split at white space, and `*` and `?` match files.
    Unquoted,
}

impl Walker<'_> {
    /// The words that one word becomes.
    pub(super) fn expand(&mut self, word: &str, state: &State) -> Vec<String> {
        let text = self.expand_to_text(word, state, Quoting::Unquoted);
        // An empty word disappears unless it is quoted, and an empty `"$@"` disappears even then.
        if text.is_empty() && word.contains(['"', '\'']) && !word.contains("$@") {
            return vec![text];
        }
        text.split(WORD_BREAK).filter(|part| !part.is_empty()).map(str::to_owned).collect()
    }

    /// A word's value as one string, in which `WORD_BREAK` marks any splits.
    pub(super) fn expand_to_text(&mut self, word: &str, state: &State, quoting: Quoting) -> String {
        match word::parse(word, &ParserOptions::default()) {
            Ok(pieces) => self.expand_pieces(word, &pieces, state, quoting),
            Err(_) => UNKNOWN.into(),
        }
    }

    pub(super) fn expand_here_document(&mut self, text: &str, state: &State) -> String {
        match word::parse_heredoc(text, &ParserOptions::default()) {
            Ok(pieces) => self.expand_pieces(text, &pieces, state, Quoting::Quoted),
            Err(_) => UNKNOWN.into(),
        }
    }

    /// Follows the commands in text that is not a word, such as the `$(date +%s)` in an arithmetic expression.
    pub(super) fn follow_substitutions(&mut self, text: &str, state: &State) {
        self.expand_here_document(text, state);
    }

    /// `source` is the text that the pieces were parsed from.
    fn expand_pieces(
        &mut self,
        source: &str,
        pieces: &[WordPieceWithSource],
        state: &State,
        quoting: Quoting,
    ) -> String {
        let mut text = String::new();
        for piece in pieces {
            text += &self.expand_piece(source, piece, state, quoting);
        }
        text
    }

    fn expand_piece(&mut self, source: &str, piece: &WordPieceWithSource, state: &State, quoting: Quoting) -> String {
        match &piece.piece {
            WordPiece::Text(text) if quoting == Quoting::Unquoted => text.replace(['*', '?'], &UNKNOWN.to_string()),
            WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => text.clone(),
            WordPiece::AnsiCQuotedText(text) => text.replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'"),
            WordPiece::EscapeSequence(text) => text[1..].trim_end_matches('\n').to_owned(),
            WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                self.expand_pieces(source, inner, state, Quoting::Quoted)
            }
            WordPiece::TildeExpansion(TildeExpr::Home) => state.variable("HOME").unwrap_or(UNKNOWN.into()),
            WordPiece::TildeExpansion(_) => UNKNOWN.into(),
            WordPiece::ParameterExpansion(ParameterExpr::Parameter { parameter, indirect: false }) => {
                substituted(parameter_value(parameter, state), quoting)
            }
            WordPiece::ParameterExpansion(_) => {
                // A form such as `${name:-$(command)}` is not evaluated, but a command in it may run.
                if let Some(after_dollar) = source.get(piece.start_index + 1..piece.end_index)
                    && after_dollar.contains(['(', '`'])
                {
                    self.follow_substitutions(after_dollar, state);
                }
                UNKNOWN.into()
            }
            WordPiece::ArithmeticExpression(expression) => {
                self.follow_substitutions(&expression.value, state);
                UNKNOWN.into()
            }
            WordPiece::CommandSubstitution(script) => substituted(self.command_substitution(script, state), quoting),
            WordPiece::BackquotedCommandSubstitution(escaped) => {
                let script = escaped.replace("\\\\", "\\").replace("\\$", "$");
                substituted(self.command_substitution(&script, state), quoting)
            }
        }
    }

    /// Follows the script in `$(..)`, and returns its output if that is known.
    fn command_substitution(&mut self, script: &str, state: &State) -> Option<String> {
        // The script is no part of a pipe that the enclosing command is in.
        let was_piped = mem::take(&mut self.is_piped);
        let input = self.input.take();
        self.script(script, state.clone());
        self.is_piped = was_piped;
        self.input = input;
        known_output(script, state)
    }
}

fn parameter_value(parameter: &Parameter, state: &State) -> Option<String> {
    match parameter {
        Parameter::Named(name) => state.variable(name),
        Parameter::Positional(number) => state.variable(&number.to_string()),
        Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => state.variable("@"),
        _ => None,
    }
}

/// The text that a variable's value or a command's output adds to a word.
fn substituted(value: Option<String>, quoting: Quoting) -> String {
    let Some(value) = value else { return UNKNOWN.into() };
    match quoting {
        Quoting::Quoted => value,
        Quoting::Unquoted => value.replace(char::is_whitespace, &WORD_BREAK.to_string()),
    }
}

/// The output of the few commands that people use to name a folder, a branch or a program.
fn known_output(script: &str, state: &State) -> Option<String> {
    let checkout = || Checkout::around(state.folder.as_ref()?);
    let words: Vec<&str> = script.split_whitespace().collect();
    match words[..] {
        ["pwd"] => state.variable("PWD"),
        ["which", name] | ["command", "-v", name] => Some(name.to_owned()),
        ["mktemp", "-d"] => Some(TEMPORARY_FOLDER.to_owned()),
        ["git", "rev-parse", "--show-toplevel"] => Some(checkout()?.root.to_string_lossy().into_owned()),
        ["git", "branch", "--show-current"] | ["git", "rev-parse", "--abbrev-ref", "HEAD"] => {
            state.plans.current_branch(&checkout()?).ok()?
        }
        _ => None,
    }
}
