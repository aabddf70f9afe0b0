//! Follows redirections: reports the files that they write to, and keeps the text that they give a command to read.

use brush_parser::ast::{IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect, RedirectList, Word};

use super::words::Quoting;
use super::{Content, State, Walker};

impl Walker<'_> {
    pub(super) fn redirect_all(&mut self, redirects: &RedirectList, states: &[State]) {
        for state in states {
            for redirect in &redirects.0 {
                self.redirect(redirect, Content::Text, state);
            }
        }
    }

    pub(super) fn redirect(&mut self, redirect: &IoRedirect, content: Content, state: &State) {
        match redirect {
            IoRedirect::File(_, Kind::Read | Kind::DuplicateInput, Target::Filename(file)) => {
                // Nothing is written, but a command in the file's name still runs.
                self.expand(&file.value, state);
            }
            IoRedirect::File(_, Kind::Write | Kind::Clobber, Target::Filename(file)) => {
                self.write_to(file, content, state)
            }
            IoRedirect::File(_, _, Target::Filename(file)) | IoRedirect::OutputAndError(file, _) => {
                self.write_to(file, Content::Text, state);
            }
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, subshell)) => {
                self.list(&subshell.list, vec![state.clone()]);
            }
            IoRedirect::File(..) => {}
            IoRedirect::HereString(_, word) => {
                self.input = Some(self.expand_to_text(&word.value, state, Quoting::Quoted));
            }
            IoRedirect::HereDocument(_, document) if document.requires_expansion => {
                self.input = Some(self.expand_here_document(&document.doc.value, state));
            }
            IoRedirect::HereDocument(_, document) => self.input = Some(document.doc.value.clone()),
        }
    }

    fn write_to(&mut self, file: &Word, content: Content, state: &State) {
        let name = self.expand(&file.value, state).concat();
        self.observer.redirect(&name, content, state);
    }
}
