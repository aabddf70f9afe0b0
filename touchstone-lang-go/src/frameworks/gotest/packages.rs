//! The packages that a change can affect, and who imports whom. A package is named by its folder.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use touchstone_core::language::RepoPath;
use touchstone_core::language::text::contains;
use touchstone_core::language::{FileClass, ProjectFolders, file_name_of, folder_of, folders_up, joined, within};
use touchstone_core::process::{Limits, abridged};
use touchstone_core::{Error, Result};

use super::command::{GoCommand, Place};
use crate::classify::{by_path, is_ignored_by_go};
use crate::modules::{Manifest, Modules};

/// One line to a package. File names may hold spaces, so control characters divide it.
const FORMAT: &str = "\x1d{{.Dir}}\x1e{{.Name}}\x1e{{join .GoFiles \"\x1f\"}}\x1f{{join .CgoFiles \"\x1f\"}}\
    \x1e{{join .TestGoFiles \"\x1f\"}}\x1f{{join .XTestGoFiles \"\x1f\"}}\x1e{{join .Imports \"\x1f\"}}\
    \x1e{{join .TestImports \"\x1f\"}}\x1f{{join .XTestImports \"\x1f\"}}";
/// Tests that import one of these can build and run a program without importing it.
const PROGRAM_RUNNERS: [&str; 4] = ["os/exec", "/testscript", "/gexec", "/icmd"];
/// Any test that starts programs may start one of so few. With more, it has to name the program or lie in its folder.
const FEW_PROGRAMS: usize = 3;

pub(super) struct Package {
    pub module: usize,
    pub is_program: bool,
    /// The paths of the files that this machine builds.
    pub files: Vec<String>,
    pub test_files: Vec<String>,
    /// Folders of this repository.
    imports: Vec<String>,
    test_imports: Vec<String>,
    starts_programs: bool,
    tests_start_programs: bool,
}

struct Workspace {
    file: String,
    manifest: Manifest,
}

pub(super) struct Packages {
    root: PathBuf,
    pub modules: Modules,
    /// For each module, the `go.work` that uses it.
    workspaces: Vec<Option<Workspace>>,
    pub all: BTreeMap<String, Package>,
    importers: HashMap<String, Vec<String>>,
    /// The folders in which something changed.
    touched: BTreeSet<String>,
    /// The folders in which something changed that their importers load too.
    rebuilt: BTreeSet<String>,
}

impl Packages {
    pub(super) fn list(go: &GoCommand<'_>, changed: &[RepoPath]) -> Result<Self> {
        let site = &go.site;
        let modules = Modules::read(site.files)?;
        let workspaces = modules.all.iter().map(|module| workspace_of(&site.root, &module.folder)).collect();
        let mut packages = Self {
            root: site.root.clone(),
            modules,
            workspaces,
            all: BTreeMap::new(),
            importers: HashMap::new(),
            touched: BTreeSet::new(),
            rebuilt: BTreeSet::new(),
        };
        let wanted = packages.affected_modules(go, changed)?;
        let listings = wanted.par_iter().map(|&module| packages.list_module(go, module, "./..."));
        for listed in listings.collect::<Result<Vec<_>>>()? {
            packages.all.extend(listed);
        }
        packages.list_hidden(go, &wanted)?;
        for (folder, package) in &packages.all {
            for import in &package.imports {
                packages.importers.entry(import.clone()).or_default().push(folder.clone());
            }
        }
        for path in changed {
            packages.note_change(path);
        }
        Ok(packages)
    }

    pub(super) fn place<'p>(&'p self, root: &'p Path, module: usize, folder: &'p str) -> Place<'p> {
        Place { root, folder, workspace: self.workspaces[module].as_ref().map(|workspace| workspace.file.as_str()) }
    }

    /// The modules whose source in this tree a module builds against, each under the path by which it is imported.
    fn visible_from(&self, index: usize) -> Vec<(&str, &str)> {
        let module = &self.modules.all[index];
        let workspace = self.workspaces[index].as_ref().map(|workspace| &workspace.manifest);
        let is_member =
            |folder: &String| *folder == module.folder || workspace.is_some_and(|work| work.uses.contains(folder));
        let members = self.modules.all.iter().filter(|other| is_member(&other.folder));
        let mut visible: Vec<_> = members.clone().map(|member| (member.prefix(), member.folder.as_str())).collect();
        for manifest in members.map(|member| &member.manifest).chain(workspace) {
            visible.extend(manifest.replaces.iter().map(|(name, folder)| (name.as_str(), folder.as_str())));
        }
        visible
    }

    fn affected_modules(&self, go: &GoCommand<'_>, changed: &[RepoPath]) -> Result<Vec<usize>> {
        let is_orphan = |path: &&RepoPath| {
            by_path(path) == Some(FileClass::Source)
                && self.modules.owner(path).is_none()
                && path.under(&go.site.root).exists()
        };
        if let Some(path) = changed.iter().find(is_orphan) {
            let remedy = "Run `go mod init` in its project, or exempt the file in .crap-gated.";
            return Err(Error::unmeasured(
                format!("{path} belongs to no Go module, so its tests cannot be run"),
                remedy,
            ));
        }
        let roots = ProjectFolders::configured(go.site.settings);
        let is_module = |root: &str| self.modules.all.iter().any(|module| module.folder == root);
        if let Some(root) = roots.iter().flat_map(ProjectFolders::iter).find(|root| !is_module(root)) {
            return Err(Error::setup(
                format!("`roots` names `{root}`, which has no go.mod"),
                "Correct it in touchstone.toml.",
            ));
        }
        let owners: BTreeSet<&str> = changed
            .iter()
            .filter_map(|path| Some(self.modules.all[self.modules.owner(path)?].folder.as_str()))
            .collect();
        self.require_relative(go, &owners)?;
        let all: ProjectFolders = self.modules.all.iter().map(|module| module.folder.as_str()).collect();
        let data = changed.iter().filter(|path| matches!(by_path(path), None | Some(FileClass::Fixture)));
        let near_data: BTreeSet<&str> = data.flat_map(|path| all.near_data(path)).collect();
        let is_affected = |&index: &usize| {
            near_data.contains(self.modules.all[index].folder.as_str())
                || self.visible_from(index).iter().any(|(_, folder)| owners.contains(folder))
                || self.workspaces[index]
                    .as_ref()
                    .is_some_and(|workspace| changed.contains(&workspace.file.as_str().into()))
        };
        let is_root =
            |&index: &usize| roots.as_ref().is_none_or(|roots| roots.contains(&self.modules.all[index].folder));
        Ok((0..self.modules.all.len()).filter(is_root).filter(is_affected).collect())
    }

    /// An absolute path leads out of the private copy, to the checkout's own version of a changed module.
    fn require_relative(&self, go: &GoCommand<'_>, changed: &BTreeSet<&str>) -> Result<()> {
        let is_changed = |target: &&String| {
            let mut originals = go.site.checkouts.iter().flat_map(|top| changed.iter().map(|folder| top.join(folder)));
            Path::new(target).canonicalize().is_ok_and(|target| originals.any(|original| original == target))
        };
        for module in &self.modules.all {
            let workspace = nearest_workspace(&go.site.root, &module.folder);
            let own = (joined(&module.folder, "go.mod"), &module.manifest);
            for (file, manifest) in workspace.iter().map(|work| (work.file.clone(), &work.manifest)).chain([own]) {
                if let Some(target) = manifest.absolute.iter().find(is_changed) {
                    let message =
                        format!("{file} names {target} by an absolute path, so tests would not load the change");
                    return Err(Error::unmeasured(message, "Make that path relative."));
                }
            }
        }
        Ok(())
    }

    /// `./...` passes over folders such as `_rules`, which are built all the same once a package imports them.
    fn list_hidden(&mut self, go: &GoCommand<'_>, modules: &[usize]) -> Result<()> {
        let mut asked = BTreeSet::new();
        loop {
            let imports = self.all.values().flat_map(|package| &package.imports);
            let mut hidden = imports.filter(|folder| is_ignored_by_go(folder) && !folder.starts_with("../"));
            let Some(folder) = hidden.find(|folder| !asked.contains(*folder)).cloned() else { return Ok(()) };
            if let Some(module) = self.modules.owner(&folder).filter(|module| modules.contains(module)) {
                let pattern = format!("./{}", within(&self.modules.all[module].folder, &folder).unwrap_or_default());
                let listed = self.list_module(go, module, &pattern)?;
                self.all.extend(listed);
            }
            asked.insert(folder);
        }
    }

    fn list_module(&self, go: &GoCommand<'_>, module: usize, pattern: &str) -> Result<Vec<(String, Package)>> {
        let root = &go.site.root;
        let folder = &self.modules.all[module].folder;
        let mut command = go.subcommand(&["list", "-e", "-f", FORMAT], &self.place(root, module, folder));
        let listing = go.site.processes.run(command.arg(pattern), Limits::NONE)?;
        let text = listing.text();
        if !listing.status.success() {
            let message = format!("go cannot load the module in ./{folder}\n{}", abridged(&text));
            return Err(Error::unmeasured(message, "Fix what the go command reports."));
        }
        let visible = self.visible_from(module);
        let locate = |import: &str| {
            let found = visible.iter().filter_map(|(name, folder)| Some((within(name, import)?, folder)));
            found.min_by_key(|(inner, _)| inner.len()).map(|(inner, folder)| joined(folder, inner))
        };
        let items = |list| str::split(list, '\x1f').filter(|item| !item.is_empty());
        let starts_programs =
            |list| items(list).any(|import| PROGRAM_RUNNERS.iter().any(|name| import.ends_with(name)));
        let package = |line| {
            let fields: Vec<&str> = str::strip_prefix(line, '\x1d')?.split('\x1e').collect();
            let [dir, name, files, test_files, imports, test_imports] = fields[..] else { return None };
            let folder = Path::new(dir).strip_prefix(root).ok()?.to_string_lossy().into_owned();
            let package = Package {
                module,
                is_program: name == "main",
                files: items(files).map(|file| joined(&folder, file)).collect(),
                test_files: items(test_files).map(|file| joined(&folder, file)).collect(),
                imports: items(imports).filter_map(locate).collect(),
                test_imports: items(test_imports).filter_map(locate).collect(),
                starts_programs: starts_programs(imports),
                tests_start_programs: starts_programs(test_imports),
            };
            // An ignored folder, such as node_modules, may hold Go that is none of the project's.
            let is_vendored = |path: &String| by_path(path) == Some(FileClass::Vendored);
            if package.files.iter().chain(&package.test_files).any(is_vendored) {
                return None;
            }
            Some((folder, package))
        };
        Ok(text.lines().filter_map(package).collect())
    }

    fn note_change(&mut self, path: &str) {
        let class = by_path(path);
        let is_manifest = class == Some(FileClass::Support) && !file_name_of(path).ends_with(".s");
        // Any package may embed or read a file that is not Go.
        if is_manifest || matches!(class, None | Some(FileClass::Vendored)) {
            let owner = if file_name_of(path).starts_with("go.work") { None } else { self.modules.owner(path) };
            let top = owner.map_or("", |owner| &self.modules.all[owner].folder);
            let is_near = |folder: &str, package: &Package| {
                owner.is_none_or(|owner| owner == package.module) || (class.is_none() && within(top, folder).is_some())
            };
            let affected = self.all.iter().filter(|(folder, package)| is_near(folder, package));
            self.rebuilt.extend(affected.map(|(folder, _)| folder.clone()));
        } else if class == Some(FileClass::Fixture) && !self.all.contains_key(folder_of(path)) {
            let mut above = folders_up(folder_of(path));
            self.touched.extend(above.find(|folder| self.all.contains_key(*folder)).map(str::to_owned));
            // Packages further down reach a shared folder with `../testdata`.
            let holder = folders_up(folder_of(path)).find(|folder| file_name_of(folder) == "testdata").map(folder_of);
            self.touched.extend(
                self.all.keys().filter(|folder| holder.is_some_and(|top| within(top, folder).is_some())).cloned(),
            );
        } else {
            self.touched.insert(folder_of(path).to_owned());
            if class != Some(FileClass::Test) {
                self.rebuilt.insert(folder_of(path).to_owned());
            }
        }
    }

    /// These folders and the packages that import them at any depth, the nearest first.
    fn dependents<'p>(&'p self, folders: impl IntoIterator<Item = &'p str>) -> Vec<&'p str> {
        let mut found: Vec<&str> = folders.into_iter().collect();
        let mut seen: BTreeSet<&str> = found.iter().copied().collect();
        let mut next = 0;
        while let Some(folder) = found.get(next) {
            let importers = self.importers.get(*folder).into_iter().flatten().map(String::as_str);
            found.extend(importers.filter(|importer| seen.insert(importer)));
            next += 1;
        }
        found
    }

    /// The packages whose tests link one of these folders, the nearest first.
    pub(super) fn testing<'p>(&'p self, folders: impl IntoIterator<Item = &'p str>) -> Vec<&'p str> {
        let ranks: HashMap<&str, usize> = self.dependents(folders).into_iter().zip(0..).collect();
        let tested = self.all.iter().filter(|(_, package)| !package.test_files.is_empty());
        let mut ranked = Vec::new();
        for (folder, package) in tested {
            let own_rank = ranks.get(folder.as_str()).copied();
            let through_tests = package.test_imports.iter().filter_map(|import| Some(ranks.get(import.as_str())? + 1));
            if let Some(rank) = through_tests.chain(own_rank).min() {
                ranked.push((rank, folder.as_str()));
            }
        }
        ranked.sort();
        ranked.into_iter().map(|(_, folder)| folder).collect()
    }

    /// The packages whose tests load the change, or run a program that does.
    pub(super) fn affected(&self) -> BTreeSet<&str> {
        self.loading().into_iter().chain(self.running(self.rebuilt.iter().map(String::as_str))).collect()
    }

    /// The packages whose tests load the change. Those without tests that changed, or import a changed one, have to build.
    pub(super) fn loading(&self) -> BTreeSet<&str> {
        let touched = self.touched.iter().map(String::as_str).filter(|folder| self.all.contains_key(*folder));
        let importers =
            self.rebuilt.iter().filter_map(|folder| self.importers.get(folder)).flatten().map(String::as_str);
        touched.chain(importers).chain(self.testing(self.rebuilt.iter().map(String::as_str))).collect()
    }

    /// The packages whose tests might run a program that links one of these folders.
    pub(super) fn running<'p>(&'p self, folders: impl IntoIterator<Item = &'p str>) -> Vec<&'p str> {
        let mut programs = self.dependents(folders);
        programs.retain(|folder| self.all.get(*folder).is_some_and(|package| package.is_program));
        if programs.is_empty() {
            return Vec::new();
        }
        let has_many_programs = self.all.values().filter(|package| package.is_program).count() > FEW_PROGRAMS;
        let mut runners = Vec::new();
        for (folder, package) in &self.all {
            let imported = package.test_imports.iter().filter(|import| !self.importers.contains_key(*import));
            let helpers: Vec<&Package> =
                imported.filter_map(|import| self.all.get(import)).filter(|helper| helper.starts_programs).collect();
            if !package.tests_start_programs && helpers.is_empty() {
                continue;
            }
            let files = || package.test_files.iter().chain(helpers.iter().flat_map(|helper| &helper.files));
            let may_run = |program: &&str| {
                within(program, folder).is_some() || files().any(|file| self.names(file, file_name_of(program)))
            };
            if !has_many_programs || programs.iter().any(may_run) {
                runners.push(folder.as_str());
            }
        }
        runners
    }

    fn names(&self, file: &str, program: &str) -> bool {
        std::fs::read(self.root.join(file)).is_ok_and(|source| contains(&source, program))
    }
}

fn workspace_of(root: &Path, module: &str) -> Option<Workspace> {
    nearest_workspace(root, module).filter(|workspace| workspace.manifest.uses.iter().any(|used| used == module))
}

/// Read from the disk, because many teams keep `go.work` out of git.
fn nearest_workspace(root: &Path, module: &str) -> Option<Workspace> {
    if std::env::var_os("GOWORK").is_some_and(|value| value == "off") {
        return None;
    }
    folders_up(module).find_map(|folder| {
        let file = joined(folder, "go.work");
        let manifest = Manifest::parse(folder, &std::fs::read_to_string(root.join(&file)).ok()?);
        Some(Workspace { file, manifest })
    })
}
