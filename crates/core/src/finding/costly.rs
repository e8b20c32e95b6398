//! Puts the account of a call that was too costly into its diagnosis.

use super::diagnosis::Diagnosis;
use crate::rules::too_costly::Account;
use crate::types::Label;

impl Diagnosis {
    /// Its first label must be on the call.
    pub(crate) fn add_account(&mut self, account: Account) {
        let Account { label, marks, notes, remedies, cost, has_low_threshold, is_cold, hint_suffices } =
            account;
        self.details.is_taken_for_cold = is_cold;
        self.words.labels[0].text = label.unwrap_or_else(|| "is too costly here".to_owned());
        let on_line =
            |(at, text)| Label { text, location: Some(at), word: None, ir: String::new(), ir_span: 0..0 };
        self.words.labels.extend(marks.into_iter().map(on_line));
        notes.into_iter().enumerate().for_each(|(position, note)| self.words.insert_note(position, note));
        // A group shows one finding's fixes for all its calls.
        self.group = self.group.and(&Vec::from_iter(remedies.iter().map(|remedy| &*remedy.message)));
        self.remedies = remedies;
        self.details.cost = cost;
        (self.details.has_low_threshold, self.details.hint_suffices) = (has_low_threshold, hint_suffices);
    }
}
