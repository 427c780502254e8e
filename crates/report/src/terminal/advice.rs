//! Advice: the winner, the runners-up, what limits it, and what safety costs.

use morpho_experiment::{
    advice::{Advice, Choice},
    result::Resource,
    scenario::{Field, Mode},
    sweep::Unit,
};

use super::{
    comparison::difference,
    layout::{blocks, labelled, table, wrapped},
};
use crate::{
    format::{Scale, counted, percent, rate, seconds},
    words,
};

/// The best safe configuration and its runners-up, or why there is none.
pub fn advice(advice: &Advice) -> String {
    let Some(best) = advice.choices.first() else {
        let reason = advice.reason.as_deref().unwrap_or("no run completed");
        let mut lines = vec![("Why", reason.to_string())];
        let help = "Raise time_limit or coding.redundancy, turn coding.feedback on, or fix fewer keys with --set. No setting helps a sink that has no honest path.";
        lines.push(("Next", help.into()));
        lines.extend(advice.warnings.iter().map(|warning| ("Warning", warning.clone())));
        let headline =
            format!("Nothing safe finishes, in {}.\n", counted(advice.runs as u64, "run"));
        return blocks([headline, labelled(lines)]);
    };
    let mut headline =
        wrapped(&format!("Best safe configuration: {}, {}.", best.case, pace(advice, best)));
    if best.protocol_runs > 0 {
        headline += &wrapped(
            "The protocol is the limit: this is the best that Morpho's forwarding does here, and no verdict on the scheme.",
        );
    }
    let mut lines =
        vec![("Settings", settings(best)), ("Limit", limit(best)), ("Safety", price(advice, best))];
    lines.extend(ties(advice).map(|text| ("Tie", text)));
    let remarks = best.caveat.iter().chain(&best.note);
    lines.extend(remarks.map(|remark| ("Scheme", format!("{}: {remark}", best.scheme))));
    if best.complete_runs < best.runs {
        let (done, all) = (best.complete_runs, best.runs);
        lines.push(("Warning", format!("even the best completed only {done} of its {all} runs")));
    }
    lines.extend(advice.warnings.iter().map(|warning| ("Warning", warning.clone())));
    lines.push(("Key", format!(
        "{} in all. The figures are means over {} that the search did not use, with 95% confidence intervals.{}",
        counted(advice.runs as u64, "run"),
        counted(advice.seeds.into(), "seed"),
        if advice.is_aggregate { "" } else { " Differences are taken seed by seed, and ~ marks one that could be 0." },
    )));
    blocks([headline, choices(advice, best), labelled(lines)])
}

fn pace(advice: &Advice, choice: &Choice) -> String {
    match choice.time_s.filter(|_| advice.is_aggregate) {
        Some(time) => format!("in {}", seconds(time)),
        None => format!("at {}", rate(choice.goodput_bps)),
    }
}

fn choices(advice: &Advice, best: &Choice) -> String {
    let scale = Scale::of(best.goodput_bps, Unit::BitsPerSecond);
    let name = |it: &Choice| {
        it.caveat.as_ref().map_or(it.scheme.clone(), |caveat| format!("{} ({caveat})", it.scheme))
    };
    let ending = |it: &Choice| match it.runs - it.complete_runs {
        0 => it.limit.as_ref().map_or("-", |limit| words::resource(limit.resource)).into(),
        count => format!("{count} unfinished"),
    };
    if advice.is_aggregate {
        let row = |it: &Choice| {
            vec![name(it), it.batch.to_string(), it.time_s.map_or("-".into(), seconds), ending(it)]
        };
        return table(&["Scheme", ">Batch", ">Time", "Limit"], advice.choices.iter().map(row));
    }
    let row = |it: &Choice| {
        let bits = match (it.mode, it.field) {
            (Mode::Recode | Mode::SourceOnly, Field::Gf256) => it.field.to_string(),
            (Mode::Recode | Mode::SourceOnly, _) => it.coefficient_bits.to_string(),
            _ => "-".into(),
        };
        let against =
            it.difference_bps.map_or("best".into(), |it| difference(it, scale, best.goodput_bps));
        let numbers = [it.generation_size.to_string(), it.batch.to_string(), bits];
        let design = [name(it), it.mode.to_string(), it.strategy.clone()];
        [design, numbers, [scale.number(it.goodput_bps), against, ending(it)]].concat()
    };
    let goodput = format!(">Goodput\n{}", scale.symbol);
    let header = [
        "Scheme",
        "Mode",
        "Strategy",
        ">Gen.\nsize",
        ">Batch",
        ">Bits",
        &goodput,
        ">Against\nthe best",
        "Limit",
    ];
    table(&header, advice.choices.iter().map(row))
}

fn settings(best: &Choice) -> String {
    let setting = |(key, value): (&String, _)| {
        let value = ToString::to_string(value);
        format!("{key}={}", value.trim_matches('"'))
    };
    match best.set.is_empty() {
        true => "as given, as --set fixes all that could be searched".into(),
        false => Vec::from_iter(best.set.iter().map(setting)).join("  "),
    }
}

fn limit(best: &Choice) -> String {
    let Some(limit) = &best.limit else { return "unknown".into() };
    let what = match limit.resource {
        Resource::Protocol => "the protocol, as steady goodput is under 0.7 of the bound".into(),
        Resource::Latency => "latency: the transfer is too short to fill the paths".into(),
        _ if limit.at.is_empty() => "nothing was busy".into(),
        other => format!(
            "{} {}, busy {} of the time",
            words::resource(other),
            limit.at,
            percent(limit.utilisation)
        ),
    };
    // The bound leaves out parts that are bad only some of the time, so a run can pass it.
    let bound = best.bound_bps.filter(|&bound| bound > 0.0 && bound >= best.goodput_bps);
    what + &bound.map_or(String::new(), |it| format!("; links and CPUs allow at most {}", rate(it)))
}

fn price(advice: &Advice, best: &Choice) -> String {
    let is_sound = |it: &&Choice| it.complete_runs == it.runs;
    let ruined =
        advice.unsigned.as_ref().filter(|it| !is_sound(it)).map(|it| match it.corrupt_runs {
            0 => format!("Unsigned, only {} of {} runs complete. ", it.complete_runs, it.runs),
            wrong => format!("Unsigned, sinks decode wrong bytes in {wrong} of {} runs. ", it.runs),
        });
    let Some((bare, price)) = advice.yardstick().zip(advice.price_of_safety) else {
        return ruined.unwrap_or("This scenario does not run without signatures. ".into())
            + "So safety has no price to show.";
    };
    let (who, what) = match ruined {
        Some(_) => ("With no signatures and no attackers", "safety and the attack together"),
        None => ("With no signatures", "safety"),
    };
    let cost = match (advice.is_aggregate, best.time_s.zip(bare.time_s)) {
        _ if price <= 0.0 => "nothing".into(),
        (true, Some((safe, bare))) => seconds((safe - bare).max(0.0)),
        _ => format!("{:.1}% of the goodput", 100.0 * price),
    };
    let doubt = match best.protocol_runs + bare.protocol_runs {
        0 => "",
        _ => {
            " The protocol is the limit in some of these runs, so that is no verdict on the scheme."
        }
    };
    format!(
        "{}{who} it runs {}, so the price of {what} is {cost}.{doubt}",
        ruined.unwrap_or_default(),
        pace(advice, bare)
    )
}

fn ties(advice: &Advice) -> Option<String> {
    let differences = advice.choices.iter().filter_map(|choice| choice.difference_bps);
    let tied = differences.filter(|difference| !difference.excludes_zero()).count();
    (tied > 0).then(|| {
        format!("{tied} of the runners-up cannot be told apart from the best; more --seeds may separate them")
    })
}
