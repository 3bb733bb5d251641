//! Asking for one part of an explanation, as text, as CSV and as a page.

use expect_test::expect;

use super::{ALARM, CITATIONS, MARKUP, assert_close, explain, json, layered, sets};
use crate::support::command::Folder;
use crate::support::editor::{Editor, full_client};

#[test]
fn one_part_pays_for_that_part_only() {
    let runs = |part: &str| {
        let arguments =
            ["burglary", "--only", part, "--method", "elimination", "--json", "--stats"];
        let reply = explain(ALARM, &arguments).json();
        let lists = ["witnesses", "cuts", "influence", "importance", "weights"];
        let filled: Vec<_> = lists.into_iter().filter(|it| reply[it][0].is_object()).collect();
        assert_eq!((filled, reply["most_probable_world"].is_null()), (vec![part], true));
        reply["stats"]["compile"]["runs"].as_u64().unwrap()
    };
    // Only sets need a decision diagram beside the join tree.
    assert_eq!([runs("importance"), runs("weights"), runs("witnesses")], [1, 1, 2]);
}

#[test]
fn every_witness_is_a_row_of_a_csv_file() {
    let output = explain(&layered(7, 3), &["path(src,sink)", "--format", "csv"]);
    let rows: std::collections::BTreeSet<_> = output.stdout.lines().skip(1).collect();
    assert_eq!((output.status, rows.len()), (0, 3usize.pow(7)));
    assert!(rows.iter().all(|it| it.starts_with("0.43046721,8,\"edge(src,")));
}

#[test]
fn more_witnesses_than_memory_holds_are_refused_at_once() {
    let output = explain(&layered(40, 3), &["path(src,sink)", "--format", "csv"]);
    assert_eq!((output.status, output.stdout.lines().count()), (3, 1));
    assert!(output.stderr.contains("That many witnesses are out of reach"), "{}", output.stderr);
}

#[test]
fn no_cell_is_a_formula() {
    let program = "0.5::'=cmd'(1). 0.2::'+'(a, b, c). q :- '=cmd'(1), \\+ '+'(a, b, c).";
    let output = explain(program, &["q", "--format", "csv", "--only", "importance"]);
    expect![[r#"
        Fussell-Vesely,RAW,RRW,derivative,weight,fact,place
        1,2,inf,0.8,0.5,'=cmd'(1),line 1
        -0.25,0,0.8,-0.5,0.2,"(+(a,b,c))",line 1
    "#]]
    .assert_eq(&output.stdout);
}

#[test]
fn requests_that_cannot_be_met_say_why() {
    let refusal = |arguments: &[&str]| {
        let output = explain(ALARM, &[&["burglary"], arguments].concat());
        assert_eq!((output.status, &*output.stdout), (2, ""));
        output.stderr
    };
    let requests: [&[&str]; 7] = [
        &["--sweep", "alarm"],
        &["--sweep", "rain"],
        &["--sweep", "earthquake", "--values", "0..2"],
        &["--observable", "calls("],
        &["--observable", "cals(_)"],
        &["--observable", "calls(mary)"],
        &["--format", "csv", "--only", "cuts,weights"],
    ];
    expect![[r#"
        error: `alarm` has 2 weights; name one, such as `alarm@3`, `alarm@4`
        error: the atom depends on no weight of `rain`
        error: 2 is not a probability
        error: cannot observe `calls(`: expected a term
        error: cannot observe `cals(_)`: the program derives no such atom
        error: cannot observe `calls(mary)`: the program derives no such atom
        error: a CSV file holds one table: the witnesses, cuts, influence, importance, weights or observations, or a sweep
    "#]].assert_eq(&requests.map(refusal).concat());
}

#[test]
fn a_live_witness_is_not_hidden_by_likelier_ones_that_are_ruled_out() {
    let causes: String = (1..=8).map(|it| format!("0.{it}::cause({it}).\n")).collect();
    let program = causes
        + "0.01::rare.\nusual :- cause(_).\nq :- usual; rare.\nevidence(usual, false).\nquery(q).\n";
    assert_eq!(
        sets(&json(&program, "q")["witnesses"])[..2],
        ["0.0100: rare@9", "0.8000: cause(8)@8"]
    );
    assert!(Editor::on("m.pl", &program).hover("m.pl", "q)").contains("1. prior **0.01**  `rare`"));
}

#[test]
fn a_live_witness_is_found_behind_billions_that_are_ruled_out() {
    let rest = "1.0e-9::rare.\nq :- path(src, sink); rare.\nevidence(path(src, sink), false).\n";
    let reply = explain(
        &(layered(20, 3) + rest),
        &["q", "--json", "--only", "witnesses", "--timeout", "600"],
    )
    .json();
    assert_eq!(reply["witnesses"][0]["facts"][0]["atom"], "rare");
    assert_eq!(reply["witnesses_ranked"], false);
}

#[test]
fn a_weight_of_zero_or_one_has_a_slope() {
    let program = "0.0::a.\n1.0::b.\n0.4::c.\n1::w(x); 0::w(y).\nq :- a, b.\nq :- b, c, w(x).\n";
    let reply = json(program, "q");
    let weights = reply["weights"].as_array().unwrap();
    for (atom, slope) in [("a", 0.6), ("b", 0.4), ("c", 1.0), ("w(x)", 0.4), ("w(y)", -0.4)] {
        assert_close(&weights.iter().find(|it| it["atom"] == atom).unwrap()["derivative"], slope);
    }
    assert_eq!(sets(&reply["witnesses"]), ["0.4000: c@3"]);
}

#[test]
fn a_sweep_keeps_a_tiny_head_in_proportion() {
    let program = "1.0e-14::a; 0.5::b; 0.49999999999999::c.";
    let reply = explain(program, &["a", "--sweep", "b", "--values", "0.75", "--json"]).json();
    assert_eq!(reply["sweep"]["curve"][0]["probability_text"], "5.0e-15");
    let reply = explain(program, &["a", "--only", "curves", "--json"]).json();
    let b = reply["weights"].as_array().unwrap().iter().find(|it| it["atom"] == "b").unwrap();
    assert_eq!(b["curve"][9]["probability_text"], "2.0e-15");
}

#[test]
fn bindings_pick_one_of_the_weights_that_a_rule_computes() {
    let program = "P::a :- between(1, 2, N), P is N / 4.";
    let refusal = explain(program, &["a", "--sweep", "a"]).stderr;
    let name = refusal.rsplit('`').nth(1).unwrap();
    assert_eq!(name, "a [P = 0.5, N = 2]@1");
    let reply = explain(program, &["a", "--sweep", name, "--values", "0", "--json"]).json();
    assert_close(&reply["sweep"]["curve"][0]["probability"], 0.25);
}

#[test]
fn a_tiny_importance_and_a_faint_observation_keep_their_digits() {
    let program = "1.0e-200::a. 1.0e-200::b. 0.5::c. q :- a, b. q :- a, c, d. 1.0e-200::d.
        0.5::t. 0.000001::t :- c.";
    let reply = explain(program, &["q", "--only", "importance", "--json"]).json();
    let shares: Vec<_> = reply["importance"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["fussell_vesely_text"])
        .collect();
    assert_eq!(shares, ["1", "0.6667", "0.3333", "0.3333"]);
    let reply = explain(program, &["c", "--observable", "t", "--json"]).json();
    assert_eq!(reply["observations"][0]["bits_text"], "1.803e-13");
}

#[test]
fn a_page_needs_nothing_else_and_keeps_the_users_text_as_text() {
    let program = format!("{MARKUP}0.1::tag('</script><!--{{{{text}}}}').\n");
    let page = explain(&program, &["tagged", "--format", "html"]).stdout;
    assert_eq!((page.matches("</script>").count(), page.matches("<noscript>").count()), (2, 1));
    assert!(!page.contains("<img") && !page.contains(" src=") && !page.contains("href"), "{page}");
    let data =
        page.split_once("type=\"application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let report: serde_json::Value = serde_json::from_str(data).unwrap();
    assert_eq!(
        report["explanation"]["witnesses"][3]["facts"][0]["atom"],
        "tag('</script><!--{{text}}')"
    );
    assert!(!data.contains("\"file\""));
}

#[test]
fn the_foot_of_a_page_has_a_command_to_run_again_and_no_folder() {
    let folder = Folder::with(&[("private/m.pl", "0.5::a('B'). 0.5::c. d :- a('B'); c.")]);
    let arguments = ["a('B')", "--evidence", "\\+c", "--format", "html"];
    let page = folder.problens(&[&["explain", "private/m.pl"][..], &arguments].concat()).stdout;
    let command = serde_json::json!(r#"explain m.pl "a('B')" --evidence '\+c' --format html"#);
    assert!(page.contains(&command.to_string()[1..]) && !page.contains("private"));
}

#[test]
fn a_page_begins_with_what_the_options_change() {
    let options = ["c", "--do", "\\+a", "--set", "b=0.25", "--format", "html"];
    let page = explain("0.5::a. 0.5::b. c :- a; b.", &options).stdout;
    let premise = r"The model is changed: \+a is made to hold; b has the weight 0.25.";
    assert!(page.contains(&format!("\"notes\":{}", serde_json::json!([premise]))));
    assert!(page.contains(&format!("<pre>{premise}\nc: 0.25\n")));
}

#[test]
fn each_name_that_is_offered_for_a_sweep_picks_one_weight() {
    let text = ":- csv_load('causes.csv', cause). :- csv_load('leaks.csv', leak). 0.5::has(flu).
        P::shows(F) :- cause(D, F, P), has(D). P::shows(F) :- leak(F, P).";
    let folder = Folder::with(&[
        ("m.pl", text),
        ("causes.csv", "disease,finding,p\nflu,fever,0.9\n"),
        ("leaks.csv", "finding,p\nfever,0.1\n"),
    ]);
    let sweep =
        |name| folder.problens(&["explain", "m.pl", "shows(fever)", "--json", "--sweep", name]);
    let refusal = sweep("shows(fever)").stderr;
    let names = refusal.split('`').skip(3).step_by(2);
    assert_eq!(
        Vec::from_iter(names.map(|it| sweep(it).json()["sweep"]["value"].clone())),
        [0.9, 0.1]
    );
}

#[test]
fn hovers_link_their_line_numbers_for_an_editor_that_asks() {
    let mut capabilities = full_client();
    capabilities["capabilities"]["experimental"]["hoverLinks"] = true.into();
    let mut editor = Editor::start(Folder::with(&[]), capabilities);
    editor.open("m.pl", CITATIONS);
    let link = format!("`cites(p3,p1)` [line 3](<{}#L3,6>)", editor.uri("m.pl"));
    assert!(editor.hover("m.pl", "reach(p3").contains(&link));
}
