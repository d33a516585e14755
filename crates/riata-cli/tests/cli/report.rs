//! What the report and the JSON say.

use crate::support::*;

#[test]
fn the_default_report_fits_one_screen_and_agrees_with_the_json() {
    let folder = Folder::new();
    let (output, fit) = (folder.run(&format!("fit {HOUSES}")).ok(), folder.json(&format!("fit {HOUSES}")));
    let lines: Vec<&str> = output.stdout.lines().collect();
    assert!(lines.len() <= 36 && lines.iter().all(|line| line.chars().count() <= 80), "{}", output.stdout);

    let kept = keys(&fit["effects"]);
    let gain = format!(
        "{:.0}% less squared error than the mean",
        100.0 * number(&fit["cv"]["held_out"]["1se"]["improvement"])
    );
    let counts = format!("Kept {} terms and dropped {}", kept.len(), number(&fit["terms"]) as usize - kept.len());
    assert_has(&output.stdout, &["log(price)", "400 rows", &gain, "1se (chosen)", "min", &counts, "Certified optimal"]);
    let listed = lines.iter().skip_while(|line| !line.contains("coefficient")).skip(1);
    listed.zip(&kept).for_each(|(line, term)| assert!(line.trim_start().starts_with(term), "{line} is not {term}"));
    assert!(kept[0] == "area" && kept.contains(&"district=Centre") && !kept.contains(&"street_number"));
    assert_has(&output.stderr, &["\"id\": left out", "\"age\": the mean", "\"district\": 5 levels"]);
    assert_eq!(fit["lambda"], fit["cv"]["lambda_1se"]);
    assert!(["lambdas", "mean_loss", "std_error"].iter().all(|key| fit["cv"][key].as_array().unwrap().len() > 20));
}

#[test]
fn what_does_not_fit_the_screen_is_listed_on_request() {
    let header = (0..6).fold("y".to_owned(), |header, column| format!("{header},c{column}"));
    let folder = Folder::with(&table(&header, 60, |_, random| {
        (0..6).fold(random.f64().to_string(), |line, _| format!("{line},{}", random.char('p'..='r')))
    }));
    let short = folder.run("fit data.csv --target y --lambda 1 --l1-ratio 0").ok();
    assert_has(&(short.stdout + &short.stderr), &["Ridge", "6 smaller terms", "6 columns became a term per level"]);
    let long = folder.run("fit data.csv --target y --lambda 1 --l1-ratio 0 --all").ok();
    assert_eq!((long.stdout.matches("  c").count() - 1, long.stderr.lines().count()), (18, 6));
}

#[test]
fn each_rule_picks_its_lambda() {
    let folder = Folder::new();
    let fit = |rule: &str| folder.json(&format!("fit {HOUSES} --select {rule}"));
    let (min, aic, bic) = (fit("min"), fit("aic"), fit("bic"));
    assert_eq!(min["lambda"], min["cv"]["lambda_min"]);
    assert!(number(&bic["lambda"]) >= number(&aic["lambda"]) && bic["criterion"].is_object());
    assert_has(&folder.run(&format!("fit {HOUSES} --select bic")).ok().stdout, &["where BIC is least"]);
}

#[test]
fn results_depend_on_the_seed_and_not_on_threads() {
    let folder = Folder::new();
    let fit = |options: &str| folder.json(&format!("fit {HOUSES} {options}"));
    let (one, three) = (fit("--threads 1"), fit("--threads 3"));
    assert_eq!((&one["lambda"], keys(&one["coefficients"])), (&three["lambda"], keys(&three["coefficients"])));
    assert_ne!(one["cv"]["mean_loss"], fit("--seed 1")["cv"]["mean_loss"]);
    assert_eq!(fit("--fold-column door_colour")["cv"]["folds"], 4);
    assert_ne!(fit("--groups street_number")["cv"]["mean_loss"], fit("--drop street_number")["cv"]["mean_loss"]);
}

#[test]
fn a_list_of_mixes_is_chosen_from_and_explained() {
    let fit = Folder::new().json(&format!("fit {HOUSES} --l1-ratio 0.1,0.5,1 --explain --stability --pairs 5"));
    let mixes = fit["cv"]["l1_ratios"].as_array().unwrap();
    let best = mixes.iter().min_by(|a, b| number(&a["min_loss"]).total_cmp(&number(&b["min_loss"]))).unwrap();
    assert!(mixes.len() == 3 && fit["l1_ratio"] == best["l1_ratio"]);
    assert_near(number(&fit["explain"]["area"]["result"]), number(&fit["coefficients"]["area"]), 1e-5);
}

#[test]
fn stand_ins_bring_the_suggestion_of_the_elastic_net() {
    let folder = Folder::with(&table("left,right,noise,y", 200, |_, random| {
        let signal = 10.0 * random.f64();
        let mut near = |spread: f64| signal + spread * random.f64();
        format!("{},{},{},{}", near(0.5), near(0.5), near(1e6), near(5.0))
    }));
    let report = folder.run("fit data.csv --target y --stability").ok().stdout;
    assert_has(&report, &["100 half-samples", "false selections", "Stand-ins", "--l1-ratio 0.5"]);
    let stability = &folder.json("fit data.csv --target y --stability")["stability"];
    assert!(stability["frequency"]["noise"] == 0.0 && stability["stand_ins"]["left"]["group_frequency"] == 1.0);
    assert!(!folder.run("fit data.csv --target y --stability --l1-ratio 0.5").ok().stdout.contains("--l1-ratio"));
}

#[test]
fn a_wild_row_and_a_copy_of_the_target_are_named() {
    let folder = Folder::with(&table("x,cents,y", 100, |row, random| match row {
        3 => "1,1,".to_owned(),
        _ => {
            let y = row as f64 + 40.0 * random.f64() + if row == 40 { 900.0 } else { 0.0 };
            format!("{row},{},{y}", 100.0 * y)
        }
    }));
    let warnings = folder.run("fit data.csv --target y --drop cents").ok().stderr;
    assert_has(&warnings, &["left out 1 row", "row 42 causes", "held-out error"]);
    assert!(!warnings.contains("equals"));
    assert_has(&folder.run("fit data.csv --target y").ok().stderr, &["\"cents\" all but equals the target", "--drop"]);
    assert!(!folder.run(&format!("fit {HOUSES}")).stderr.contains("warning"));
}

#[test]
fn a_grid_that_ends_too_soon_is_pointed_out() {
    let warnings = |grid: &str| Folder::new().run(&format!("fit {HOUSES} {grid}")).ok().stderr;
    assert_has(&warnings("--lambdas 0.05,0.1"), &["smallest that was tried", "--lambdas"]);
    assert!(!warnings("--min-ratio 0.001").contains("warning"));
}

#[test]
fn options_reach_levels_and_names_with_commas() {
    let folder = Folder::with("\"size, m2\",town,y\n1,Bern,3\n2,Chur,15\n3,Oslo,7\n4,Chur,19\n");
    let fit = folder.json("fit data.csv --target y --lambda 99 --lower 'size, m2=1,town=Oslo=2'");
    assert_model(&fit, 8.0, &[("size, m2", 1.0), ("town=Oslo", 2.0)]);
    assert_eq!(folder.json("fit data.csv --target y --lambda 1 --drop 'size, m2'")["terms"], 3);
}
