//! The front end: a framework's server, or else a folder of pages.

use toml::Value;

use super::folder::Folder;
use super::{Choice, installed_major, quote};
use crate::script::Script;

/// The first compile of a large app is slow.
const TIMEOUT: u64 = 180;

/// What the dev server would serve, but bundled: a search loads the page hundreds of times.
const VITE_BUILD: &str = "NODE_ENV=development vite build --mode development --sourcemap";
const VITE_SERVER: &str = "vite preview --mode development --host 127.0.0.1 --port $PORT --strictPort";

/// Webpack 4 hashes with MD4, which Node.js 17 and later offer only on request.
const OLD_WEBPACK: &str = "NODE_OPTIONS=\"$NODE_OPTIONS --openssl-legacy-provider\" ";

const BUILT: [&str; 3] = ["dist", "build", "out"];

pub struct Page<'a> {
    pub folder: &'a Folder,
    pub(super) app: Choice,
}

impl<'a> Page<'a> {
    /// A server goes before a built folder, which would not have the addresses of this set-up.
    pub fn all(folders: &'a [Folder]) -> Vec<Self> {
        let served = folders.iter().filter_map(|folder| Self::server(folder).or_else(|| Self::lite_server(folder)));
        let served: Vec<Self> = served.collect();
        if !served.is_empty() {
            return served;
        }
        let mut sites: Vec<&Folder> = folders.iter().filter(|folder| folder.has("index.html")).collect();
        let is_built = |folder: &&Folder| folder.name.split('/').any(|name| BUILT.contains(&name));
        if sites.iter().any(is_built) {
            sites.retain(is_built);
        }
        sites.dedup_by(|inner, outer| inner.path.starts_with(&outer.path));
        sites.into_iter().map(|folder| Self::files(folder, "", "A folder with an index.html.", None)).collect()
    }

    fn server(folder: &'a Folder) -> Option<Self> {
        let has_vite_app = || ["index.html", "vite.config.js", "vite.config.ts"].iter().any(|file| folder.has(file));
        let major = |package| installed_major(&folder.path, package).unwrap_or(u32::MAX);
        let options = |is_old: bool| if is_old { OLD_WEBPACK } else { "" };
        let (framework, build, command) = if folder.depends_on("next") {
            // Turbopack, the default from version 16, refuses packages that are linked from outside the project.
            let (options, bundler) = (options(major("next") < 11), if major("next") >= 16 { " --webpack" } else { "" });
            ("Next", None, format!("{options}next dev{bundler} --hostname 127.0.0.1 --port $PORT"))
        } else if folder.depends_on("react-scripts") {
            let wrappers = [("@craco/craco", "craco"), ("react-app-rewired", "react-app-rewired")];
            let program = wrappers.iter().find(|it| folder.depends_on(it.0)).map_or("react-scripts", |it| it.1);
            let options = options(major("react-scripts") < 5);
            ("Create React App", None, format!("{options}HOST=127.0.0.1 PORT=$PORT {program} start"))
        } else if folder.depends_on("@angular/cli") {
            ("Angular", None, format!("{}ng serve --host 127.0.0.1 --port $PORT", options(major("@angular/cli") < 13)))
        } else if folder.depends_on("@vue/cli-service") {
            let options = options(major("@vue/cli-service") < 5);
            ("Vue CLI", None, format!("{options}vue-cli-service serve --host 127.0.0.1 --port $PORT"))
        } else if folder.depends_on("vite") && has_vite_app() {
            ("Vite", Some(VITE_BUILD), VITE_SERVER.to_owned())
        } else {
            return None;
        };
        let reason = format!("{}, on a free port.", folder.describe(framework));
        let (build, command) = (build_line(build.map(|build| folder.command(build))), folder.command(&command));
        let toml = format!("[app]\n{build}command = {}\ntimeout = {TIMEOUT}", Value::from(command));
        Some(Self { folder, app: Choice { reason, toml } })
    }

    /// Truffle's boxes have lite-server lay the artifacts and the page over each other.
    fn lite_server(folder: &'a Folder) -> Option<Self> {
        let config = folder.text("bs-config.json");
        let layers: Vec<&str> = Script::new(&config).get("baseDir").texts().collect();
        let (top, below) = layers.split_first()?;
        let copy = |layer: &&str| format!("cp -R {}/. {}", quote(&folder.locate(layer)), quote(&folder.locate(top)));
        let copies = Some(below.iter().map(copy).collect::<Vec<_>>().join(" && ")).filter(|_| !below.is_empty());
        Some(Self::files(folder, top, "The folders that bs-config.json serves, as one.", copies))
    }

    fn files(folder: &'a Folder, path: &str, reason: &str, build: Option<String>) -> Self {
        let toml = format!("[app]\n{}dir = {}", build_line(build), Value::from(folder.locate(path)));
        Self { folder, app: Choice { reason: reason.to_owned(), toml } }
    }
}

fn build_line(command: Option<String>) -> String {
    command.map(|command| format!("build = {}\n", Value::from(command))).unwrap_or_default()
}
