//! A crate's modules, and what each one uses.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Item, UseTree, Visibility};

/// From the crate's root, which is the empty path.
pub type ModulePath = Vec<String>;

#[derive(Default)]
pub struct Module {
    /// The names of its own items.
    defines: BTreeSet<String>,
    /// Each imported name and its path. A glob's name is `*`.
    imports: Vec<(String, Vec<String>)>,
    /// The paths in its code and its private imports. To pass a name on is not to use it.
    mentions: Vec<Vec<String>>,
}

pub struct Crate(BTreeMap<ModulePath, Module>);

pub fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { rust_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|ending| ending == "rs")).collect()
}

impl Crate {
    pub fn read(source: &Path) -> Self {
        let module = |file: PathBuf| {
            let parts = file.strip_prefix(source).unwrap().with_extension("");
            let mut path: ModulePath =
                parts.iter().map(|part| part.to_str().unwrap().to_owned()).collect();
            path.pop_if(|last| ["mod", "lib", "main"].contains(&last.as_str()));
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&fs::read_to_string(&file).unwrap()).unwrap());
            (path, module)
        };
        let modules = rust_files(source).into_iter().map(module);
        Self(modules.filter(|(path, _)| path.last().is_none_or(|name| name != "tests")).collect())
    }

    /// Each module, with a module whose item it uses.
    pub fn uses(&self) -> impl Iterator<Item = (&ModulePath, ModulePath)> {
        self.0.iter().flat_map(move |(user, module)| {
            module
                .mentions
                .iter()
                .filter_map(move |path| Some((user, self.home_of(user, path, 0)?)))
        })
    }

    /// The module that defines the item at `path`, as written in `from`.
    fn home_of(&self, from: &[String], path: &[String], hops: usize) -> Option<ModulePath> {
        let (first, rest) = path.split_first().filter(|_| hops < 12)?;
        let module = self.0.get(from)?;
        let child = [from, std::slice::from_ref(first)].concat();
        match first.as_str() {
            "crate" => self.home_of(&[], rest, hops),
            "self" => self.home_of(from, rest, hops),
            "super" => self.home_of(from.split_last()?.1, rest, hops),
            "*" => Some(from.to_vec()),
            _ if !rest.is_empty() && self.0.contains_key(&child) => {
                self.home_of(&child, rest, hops)
            }
            _ if module.defines.contains(first) => Some(from.to_vec()),
            _ => module.imports.iter().find_map(|(name, source)| {
                let whole = match name.as_str() {
                    "*" => [source.split_last()?.1, path].concat(),
                    name if name == first && source[0] != *first => [source, rest].concat(),
                    _ => return None,
                };
                self.home_of(from, &whole, hops + 1)
            }),
        }
    }
}

impl Module {
    fn import(&mut self, tree: &UseTree, before: &[String], is_private: bool) {
        let with = |name: String| [before, &[name]].concat();
        let (name, path) = match tree {
            UseTree::Path(step) => {
                return self.import(&step.tree, &with(step.ident.to_string()), is_private);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(tree, before, is_private));
            }
            UseTree::Name(name) if name.ident == "self" => {
                (before[before.len() - 1].clone(), before.to_vec())
            }
            UseTree::Name(name) => (name.ident.to_string(), with(name.ident.to_string())),
            UseTree::Rename(name) => (name.rename.to_string(), with(name.ident.to_string())),
            UseTree::Glob(_) => ("*".to_owned(), with("*".to_owned())),
        };
        self.mentions.extend(is_private.then(|| path.clone()));
        self.imports.push((name, path));
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let name = match item {
            Item::Mod(inner) if inner.ident == "tests" => return,
            Item::Use(import) => {
                return self.import(&import.tree, &[], matches!(import.vis, Visibility::Inherited));
            }
            Item::Const(item) => Some(&item.ident),
            Item::Enum(item) => Some(&item.ident),
            Item::Fn(item) => Some(&item.sig.ident),
            Item::Static(item) => Some(&item.ident),
            Item::Struct(item) => Some(&item.ident),
            Item::Trait(item) => Some(&item.ident),
            Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.defines.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentions.push(path.segments.iter().map(|part| part.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    /// A macro's arguments are no syntax yet, so paths are picked out of their text.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let text = call.tokens.to_string().replace(" :: ", "::");
        let words = text.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
        let paths = words.filter(|word| word.contains("::"));
        self.mentions.extend(paths.map(|path| path.split("::").map(str::to_owned).collect()));
    }
}
