//! Names a control as Playwright does: by its role and its label, where it has one.

use sungari_model::{Control, Page, Target};

use crate::text::{javascript_pattern, javascript_string};

/// The page's scripts cut a longer label short.
const LONGEST_LABEL: usize = 80;
const FIELD_ROLES: [&str; 6] = ["textbox", "spinbutton", "combobox", "slider", "checkbox", "radio"];

/// The control that an action used. One that has moved to another part of the page is known by its name.
pub fn find<'a>(page: &'a Page, target: &Target) -> Option<&'a Control> {
    let is_namesake = |control: &&Control| control.target.role == target.role && control.target.name == target.name;
    page.control(target).or_else(|| page.controls.iter().find(is_namesake))
}

pub fn locator(page: &Page, target: &Target) -> String {
    let unseen = Control { target: target.clone(), label: target.name.clone(), ..Control::default() };
    let control = find(page, target).unwrap_or(&unseen);
    let Target { role, name, within, .. } = &control.target;
    if name.is_empty() {
        return unnamed(control);
    }
    let is_field = FIELD_ROLES.contains(&role.as_str());
    let is_name = |text: &&str| without_numbers(text) == without_numbers(name);
    let rivals =
        page.controls.iter().filter(|other| other.target.name != *name && (is_field || other.target.role == *role));
    let is_part = rivals
        .map(|other| without_numbers(&other.label).to_lowercase())
        .any(|it| it.contains(&without_numbers(name).to_lowercase()));
    let label = spaced(page, &control.label);

    let attribute = control.hints.words.split(' ').skip(1).find(is_name);
    let by_attribute = attribute.map(|name| format!("locator({})", javascript_string(&format!("[name={name:?}]"))));
    let mut query = match by_attribute {
        _ if role == "generic" => by("getByText", &label, true),
        _ if is_field && is_name(&&*control.hints.placeholder) => {
            let by_placeholder = by("getByPlaceholder", &control.hints.placeholder, is_part);
            if page.text.contains(&label) && is_name(&&*label) {
                format!("{}.or(page.{by_placeholder})", by("getByLabel", &label, is_part))
            } else {
                by_placeholder
            }
        }
        // The words beside a field may or may not be its label.
        Some(other) if is_name(&&*label) => format!("{}.or(page.{other})", by("getByLabel", &label, is_part)),
        Some(other) => other,
        None if is_field && is_name(&&*label) && role != "checkbox" && role != "radio" => {
            by("getByLabel", &label, is_part)
        }
        None => {
            let (name, is_exact) = matcher(if is_name(&&*label) { &label } else { name }, is_part);
            format!(
                "getByRole({}, {{ name: {name}{} }})",
                javascript_string(role),
                if is_exact { ", exact: true" } else { "" }
            )
        }
    };

    let earlier = page.controls.iter().map(|other| &other.target).take_while(|other| **other != control.target);
    let earlier: Vec<_> = earlier.filter(|other| other.role == *role && other.name == *name).collect();
    let scope = within.split_once(' ').map(|(id, _)| id).filter(|id| id.starts_with('#'));
    match scope.filter(|id| !query.contains(".or(") && earlier.iter().all(|other| !other.within.starts_with(id))) {
        _ if earlier.is_empty() => {}
        Some(id) => query = format!("locator({}).{query}", javascript_string(id)),
        None if query.starts_with("getByRole") => query += &format!(".nth({})", earlier.len()),
        None => query += &format!(".filter({{ visible: true }}).nth({})", earlier.len()),
    }
    format!("page.{query}")
}

/// By its id, or else by its place in the document.
fn unnamed(Control { target, hints, path, .. }: &Control) -> String {
    let has_id = target.within.strip_prefix('#').is_some_and(|id| hints.words.split(' ').next_back() == Some(id));
    let selector = match path.is_empty() || has_id {
        true if !target.within.is_empty() => target.within.clone(),
        _ => path.iter().fold("body".to_owned(), |parent, index| format!("{parent} > :nth-child({})", index + 1)),
    };
    format!("page.locator({})", javascript_string(&selector))
}

fn by(method: &str, label: &str, is_whole: bool) -> String {
    let (label, is_exact) = matcher(label, is_whole);
    format!("{method}({label}{})", if is_exact { ", { exact: true }" } else { "" })
}

/// A string and whether it must be exact, or a pattern if the label has numbers, which may differ from run to run.
fn matcher(label: &str, is_whole: bool) -> (String, bool) {
    let is_whole = is_whole && label.chars().count() < LONGEST_LABEL;
    if !label.contains(is_number) {
        return (javascript_string(label), is_whole);
    }
    let words = label.split(' ').map(|word| match word.split_once(is_number) {
        Some((start, _)) => javascript_pattern(start) + if word.contains('#') { r"[#\d]\S*" } else { r"\d\S*" },
        None => javascript_pattern(word),
    });
    let pattern = words.collect::<Vec<_>>().join(r"\s*");
    (if is_whole { format!(r"/^\s*{pattern}\s*$/") } else { format!("/{pattern}/") }, false)
}

fn is_number(letter: char) -> bool {
    letter.is_ascii_digit() || letter == '#'
}

fn without_numbers(text: &str) -> String {
    text.split_whitespace().map(|word| word.split(is_number).next().unwrap_or_default()).collect()
}

/// Playwright puts a space between the blocks in a control, each of which is a line of the page's text.
fn spaced(page: &Page, label: &str) -> String {
    let wanted = label.replace(' ', "");
    let mut runs = (0..page.text.len()).filter_map(|start| {
        let mut rest = wanted.as_str();
        let length = page.text[start..]
            .iter()
            .map_while(|line| rest.strip_prefix(&line.replace(' ', "")).map(|it| rest = it))
            .count();
        rest.is_empty().then(|| page.text[start..start + length].join(" "))
    });
    runs.next().unwrap_or_else(|| label.to_owned())
}
