//! Keeps a model within a limit on its size, or on the examples that it rejects.

use super::cases::Cases;
use super::model::Model;
use super::schedule::{build, search};
use super::search::Search;
use crate::grammar::learn::loss::Loss;

/// A model that spends the limit on rejections to be shorter, and the cost of a rejection at which it does. That cost
/// begins high and falls step by step, or the limit would be spent on whatever came first.
pub fn core(cases: &Cases, mut loss: Loss, budget: u64) -> (Model, f64) {
    const STEPS: u64 = 8;
    let is_spent = |model: &Model| model.errors(cases).0 > 0.8 * loss.max_rejected;
    let costs = [1.0, 2.0, 4.0, 8.0].map(|factor| factor * loss.rejection);
    let too_low = costs[..3].partition_point(|&rejection| {
        is_spent(&build(
            &mut Search::new(cases, Loss { rejection, max_rejected: 1.0, ..loss }, 0, budget / 16),
            false,
            false,
        ))
    });
    loss.rejection = costs[too_low];
    // Many good steps pass through models that break the limit, so it holds only from the second search on.
    let mut model = search(cases, Loss { max_rejected: 1.0, ..loss }, budget, None);
    loosen(&mut Search::new(cases, loss, 0, budget / 16), &mut model);
    model = search(cases, loss, budget / 4, Some(&model));
    let mut kept = loss.rejection;
    for _ in 0..STEPS {
        if is_spent(&model) {
            break;
        }
        loss.rejection *= 0.55;
        // Words that only serve to reject more examples do not describe the usual behaviour.
        let max_size = model.size(cases).saturating_sub(1);
        let shorter = search(cases, Loss { max_size, ..loss }, budget / 2 / STEPS, Some(&model));
        if shorter.loss(cases, &loss) < model.loss(cases, &loss) {
            (model, kept) = (shorter, loss.rejection);
        }
    }
    (model, kept)
}

/// Raises the price of words until the model is small enough, once with its bag and once with `.*` in its place.
pub fn shrunk(search: &mut Search, model: &Model) -> Model {
    let (cases, usual) = (search.cases, search.loss);
    let with_wildcard = Model { free: cases.alphabet & !model.named(), has_wildcard: true, ..model.clone() };
    let [mut best, other] = [with_wildcard, model.clone()].map(|mut model| {
        search.loss = Loss { max_size: usize::MAX, ..usual };
        while model.size(cases) > usual.max_size && search.loss.name < 100.0 {
            search.loss.word *= 1.5;
            search.loss.name = search.loss.word;
            search.tidy(&mut model, !0);
        }
        model
    });
    search.loss = usual;
    search.keep_better(&mut best, other);
    best
}

/// Loosens a model until it keeps the limit on rejections, as a model from other cases may not.
pub fn loosen(search: &mut Search, model: &mut Model) {
    let (cases, usual) = (search.cases, search.loss);
    let is_over = |model: &Model| usual.overdraft(model.errors(cases).0) > 0.0;
    search.loss.max_rejected = 1.0;
    for _ in 0..64 {
        if !is_over(model) {
            break;
        }
        search.loss.rejection *= 1.5;
        search.tidy(model, !0);
        if is_over(model) {
            let looser = accepting_more(search, model);
            search.keep_better(model, looser);
        }
    }
    search.loss = usual;
    if is_over(model) {
        *model = Model {
            has_wildcard: cases.alphabet.count_ones() as usize + cases.others > usual.max_size,
            ..Model::bag(cases)
        };
    }
}

/// A looser model that rejects fewer examples. If each of those breaks several rules, that takes several steps.
fn accepting_more(search: &mut Search, model: &Model) -> Model {
    let (cases, mut looser) = (search.cases, model.clone());
    let rejected = model.errors(cases).0;
    while looser.errors(cases).0 >= rejected {
        let breaks = looser.breaks(cases);
        let steps = search.loosenings(&looser).into_iter().filter(|step| step.breaks(cases) < breaks);
        let losses: Vec<_> = steps.map(|step| (search.loss_of(&step), step)).collect();
        let Some((_, step)) = losses.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        looser = step;
    }
    looser
}
