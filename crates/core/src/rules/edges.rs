//! The bare verdict of every call.

use inlinewhy_cost::{Analysis, NoFigure};

use super::indirect_call;
use super::shared::doubts;
use super::verdict::{Judgement, Verdict, assumed_cpu};
use crate::cost::model::CostModel;
use crate::program::attributes::Flags;
use crate::program::call_site::{CallSite, Model};
use crate::program::{CallId, EdgeId, FunctionId, Program};
use crate::source::location;
use crate::types::Location;

/// A call site, with its verdict. Calls to intrinsics and inline assembly are left out.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge<'m> {
    /// The name of the input that holds the call.
    pub module: &'m str,
    /// The caller's symbol.
    pub caller: &'m str,
    /// The callee's symbol; empty for an indirect call.
    pub callee: &'m str,
    /// What the inliner says of the call as it stands.
    pub verdict: Verdict,
    /// The reason in LLVM's own words for that version.
    pub llvm_reason: Option<&'static str>,
    /// The id of every rule that blocks the call, the one that LLVM meets first at the head.
    pub rules: Vec<&'static str>,
    /// Why the verdict is unknown, or what it assumes.
    pub remark: Option<String>,
    /// From [`Program::edges_with_cost`], for a call that is neither forced nor refused: what the cost
    /// model makes of it.
    pub cost: Option<Result<Analysis, NoFigure>>,
    site: CallId,
}

impl<'m> Program<'m> {
    /// Every call with its verdict, in the order of the modules.
    #[must_use]
    pub fn edges(&self) -> Vec<Edge<'m>> {
        let model: Model<'_> = Model::new(self);
        self.map_edges(|edge| {
            let call: CallSite<'_> = model.edge(edge);
            let judgement: Judgement = Judgement::of(&call);
            Some(Edge {
                module: self.unit(call.caller.id).name,
                caller: self.symbol(call.caller.id),
                callee: self.symbol(call.callee.id),
                verdict: judgement.verdict,
                llvm_reason: judgement.reason(),
                rules: judgement.blockers.iter().map(|blocker| blocker.rule.id).collect(),
                remark: remark(&call, &judgement),
                cost: None,
                site: call.id,
            })
        })
    }

    /// [`Program::edges`], each with its [`Edge::cost`]. This decodes the functions in full.
    #[must_use]
    pub fn edges_with_cost(&self) -> Vec<Edge<'m>> {
        // Costs come first, since some verdicts rest on them.
        let is_likely_open = |&edge: &EdgeId| {
            let callee: FunctionId = self.callee(edge);
            self.graph[callee].body.is_some() && !self.attributes(callee).has(Flags::NO_INLINE)
        };
        let calls: Vec<CallId> =
            self.graph.edge_indices().filter(is_likely_open).map(|edge| self.site(edge)).collect();
        let mut model: CostModel<'_> = CostModel::new(self);
        let costs: Vec<Result<Analysis, NoFigure>> = model.analyze_all(&calls);
        let cost = |call: CallId| {
            calls.binary_search(&call).map_or_else(|_| model.analyze(call), |at| costs[at].clone())
        };
        doubts::provide(self, |call| cost(call).ok());
        let mut edges: Vec<Edge<'m>> = self.edges();
        let open =
            edges.iter_mut().filter(|edge| matches!(edge.verdict, Verdict::Eligible | Verdict::Unknown));
        open.for_each(|edge| edge.cost = Some(cost(edge.site)));
        edges
    }

    /// Puts the calls through pointers among this program's edges, in their places.
    pub fn add_indirect(&self, edges: &mut Vec<Edge<'m>>) {
        let indirect = |site: CallId| Edge {
            module: self.unit(site.function).name,
            caller: self.symbol(site.function),
            callee: "",
            verdict: Verdict::Refused,
            llvm_reason: None,
            rules: vec![indirect_call::RULE.id],
            remark: None,
            cost: None,
            site,
        };
        edges.extend(self.definitions().flat_map(|function| self.indirect_sites(function)).map(indirect));
        edges.sort_by_key(|edge| edge.site);
    }

    /// Where one of this program's edges was written. It decodes debug information, so ask only for
    /// what is shown.
    #[must_use]
    pub fn location(&self, edge: &Edge<'m>) -> Option<Location> {
        let function = self.graph.node_weight(edge.site.function)?;
        let location: inlinewhy_ir::LocationId =
            function.body?.calls.get(edge.site.call as usize)?.location?;
        let module: &inlinewhy_ir::Module = self.unit(edge.site.function).module;
        module.innermost_frame(function.id, location).as_ref().map(location::of_frame)
    }
}

fn remark(call: &CallSite<'_>, judgement: &Judgement) -> Option<String> {
    match judgement.verdict {
        Verdict::Unknown => Some((judgement.blockers[0].rule.explain)(call).notes.join(" ")),
        Verdict::Refused if judgement.depends_on_caller() => assumed_cpu(call),
        _ => None,
    }
}
