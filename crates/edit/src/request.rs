//! All that a fix asks of one function. Its actions are taken together, as one can clear the way for another.

use inlinewhy_core::Action;

use crate::Refusal;

#[derive(Debug, Default)]
pub struct Request<'a> {
    pub hint: bool,
    pub force: bool,
    pub make_local: bool,
    pub add_features: Vec<&'a str>,
    pub remove_features: Vec<&'a str>,
    pub remove: Vec<&'a str>,
}

impl<'a> Request<'a> {
    pub fn of(actions: &'a [Action]) -> Result<Request<'a>, Refusal> {
        let mut request: Request<'a> = Request::default();
        for action in actions {
            match action {
                Action::Hint => request.hint = true,
                Action::Force => request.force = true,
                Action::MakeLocal => request.make_local = true,
                Action::AddFeatures(names) => request.add_features.extend(names.iter().map(String::as_str)),
                Action::RemoveFeatures(names) => {
                    request.remove_features.extend(names.iter().map(String::as_str))
                }
                Action::Remove(name) => request.remove.push(name),
                _ => return Err(Refusal::Impossible("this kind of change has no edit")),
            }
        }
        // They come from the input, and go between quotes in the user's source.
        let is_plain = |name: &&str| {
            !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-._=".contains(&byte))
        };
        if !request.add_features.iter().all(is_plain) {
            return Err(Refusal::Impossible("a target feature has no valid name"));
        }
        Ok(request)
    }

    pub fn changes_features(&self) -> bool {
        !self.add_features.is_empty() || !self.remove_features.is_empty()
    }
}
