//! A group signature's keys, as its manager uses them.

use std::sync::Arc;

use morpho_coding::{Meter, Stream};

use super::keys::{Signed, Value};
use super::role::Context;
use crate::manager::GroupKeys;
use crate::{Dealer, Message};

impl<V: Value> GroupKeys for Context<V> {
    fn dealer(&self) -> Dealer {
        self.clone().into_dealer()
    }

    fn open(&self, message: Message, signature: &[u8], meter: &mut Meter) -> Option<usize> {
        let signature = &self.keys.decode_all(&[signature], meter).pop()?.ok()?;
        let statement = self.statement(message, meter)?;
        let alone = [Some(Signed { statement: statement.clone(), signature, link: 0 })];
        // One signature is checked without a weight, so this stream is never drawn from.
        let valid = self.keys.verify(&alone, &mut Stream::from_key([0; 32]), meter) == [true];
        self.roster.node_of(valid.then(|| self.keys.trace(&statement, signature, meter))??)
    }

    fn without(&self, node: usize) -> Option<Arc<dyn GroupKeys>> {
        let keys = self.keys.without(self.roster.member_at(node)?)?;
        Some(Arc::new(Self { keys, ..self.clone() }))
    }
}
