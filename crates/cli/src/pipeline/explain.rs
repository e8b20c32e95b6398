//! Puts one question to every build of a run.

use std::sync::{Mutex, PoisonError};

use anyhow::{Result, bail};
use inlinewhy_core::{Answer, Build, Question};

use super::programs;
use super::run::Judged;

#[derive(Debug)]
pub struct Inquiry {
    pub question: Question,
    /// What the builds had in place of an answer.
    searched: Mutex<Answer>,
}

impl Inquiry {
    pub fn new(question: Question) -> Inquiry {
        Inquiry { question, searched: Mutex::default() }
    }

    /// The work on one build.
    pub fn ask(&self, build: &Build<'_>) -> Judged {
        let mut answer: Answer = build.explain(&self.question);
        let findings = std::mem::take(&mut answer.findings);
        self.searched.lock().unwrap_or_else(PoisonError::into_inner).append(answer);
        Judged::of(programs::report_of(build.summary(), findings), Vec::new())
    }

    /// Fails when no build had a call that matches.
    pub fn ensure_answered(&self) -> Result<()> {
        match self.searched.lock().unwrap_or_else(PoisonError::into_inner).why_empty(&self.question) {
            Some(why) => bail!(why),
            None => Ok(()),
        }
    }
}
