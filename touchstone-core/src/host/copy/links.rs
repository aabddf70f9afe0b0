//! Where a link has to point, so that it means in the copy what it means in the checkout.
//!
//! | In the checkout                            | In the copy                     |
//! |--------------------------------------------|---------------------------------|
//! | `want -> data/five.txt`                    | the same                        |
//! | `public/storage -> /home/user/app/storage` | the copy's own `storage`        |
//! | `shared -> ../shared`                      | `/home/user/shared`             |
//! | a worktree's `data -> /home/user/app/data` | a copy of that folder's content |

use std::path::{Component, Path, PathBuf};

use crate::host::checkout::resolved;
use crate::host::git::Git;

pub(crate) struct Links<'a> {
    checkouts: Vec<PathBuf>,
    copy: &'a Path,
}

#[derive(Debug, PartialEq)]
pub(crate) enum LinkPlan {
    Link(PathBuf),
    /// In the copy the link would point at itself, so what it points at takes its place.
    Content(PathBuf),
}

impl<'a> Links<'a> {
    pub(crate) fn new(checkouts: &[Git], copy: &'a Path) -> Self {
        Self { checkouts: checkouts.iter().map(|git| resolved(&git.root)).collect(), copy }
    }

    /// `path` is the link's place in the copy, and `original_folder` holds the user's own link.
    pub(crate) fn plan(&self, path: &Path, original_folder: &Path, target: &Path) -> LinkPlan {
        if stays_inside(&path.with_file_name("").join(target)) {
            return LinkPlan::Link(target.to_owned());
        }
        let destination = resolved(&original_folder.join(target));
        // A worktree may lie inside the main checkout, so the nearest root counts.
        let within_checkouts = self.checkouts.iter().filter_map(|root| destination.strip_prefix(root).ok());
        match within_checkouts.min_by_key(|inside| inside.as_os_str().len()) {
            Some(inside) if inside.starts_with(path) && destination.exists() => LinkPlan::Content(destination),
            Some(inside) => LinkPlan::Link(self.copy.join(inside)),
            None if target.is_absolute() => LinkPlan::Link(target.to_owned()),
            None => LinkPlan::Link(destination),
        }
    }
}

fn stays_inside(path: &Path) -> bool {
    let mut depth = 0;
    for part in path.components() {
        match part {
            Component::Normal(_) => depth += 1,
            Component::CurDir => {}
            Component::ParentDir if depth > 0 => depth -= 1,
            _ => return false,
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_leads_into_the_copy_or_to_the_same_place_outside() {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let main = home.join("app");
        let worktree = main.join("trees/work");
        std::fs::create_dir_all(worktree.join("sub")).unwrap();
        std::fs::create_dir_all(main.join("sub/link")).unwrap();
        let links = Links { checkouts: vec![worktree.clone(), main.clone()], copy: Path::new("/copy") };
        let cases = [
            ("../data".into(), LinkPlan::Link("../data".into())),
            (worktree.join("data"), LinkPlan::Link("/copy/data".into())),
            (main.join("data"), LinkPlan::Link("/copy/data".into())),
            ("../../work/data".into(), LinkPlan::Link("/copy/data".into())),
            ("../../../../shared".into(), LinkPlan::Link(home.join("shared"))),
            (home.join("shared"), LinkPlan::Link(home.join("shared"))),
            (main.join("sub/link"), LinkPlan::Content(main.join("sub/link"))),
        ];
        for (target, plan) in cases {
            assert_eq!(links.plan(Path::new("sub/link"), &worktree.join("sub"), &target), plan, "{target:?}");
        }
    }
}
