//! Yes/no outcomes and counts.

use crate::support::*;

fn loans() -> Folder {
    Folder::with(&table("income,noise,repaid", 200, |_, random| {
        let income = random.f64();
        format!("{income},{},{}", random.f64(), if random.f64() < income { "yes" } else { "no" })
    }))
}

#[test]
fn binomial_answers_are_the_known_ones() {
    let fit = |y: [u8; 6], lambda: &str| {
        let data = table("x1,x2,y", 6, |row, _| format!("{},{},{}", row + 1, [2, 0, 1, 3, 0, 2][row], y[row]));
        Folder::with(&data)
            .json(&format!("fit data.csv --target y --family binomial --no-standardize --lambda {lambda}"))
    };
    assert_model(&fit([0, 1, 1, 1, 1, 1], "10"), 1.60944, &[]);
    assert!(number(&fit([0, 0, 0, 1, 1, 1], "1e-8")["coefficients"]["x1"]) > 10.0);
}

#[test]
fn the_binomial_report_names_the_event_and_scores_held_out_rows() {
    let (folder, command) = (loans(), "fit data.csv --target repaid --family binomial");
    let (report, fit) = (folder.run(command).ok().stdout, folder.json(command));
    let scores = &fit["cv"]["held_out"]["1se"];
    assert!((0.75..0.92).contains(&number(&scores["auc"])) && (0.15..0.35).contains(&number(&scores["error_rate"])));
    let auc = format!("{:.3}", number(&scores["auc"]));
    assert_has(&report, &["repaid = yes", "deviance AUC error rate", "odds ratio", &auc]);

    let flipped = folder.json(&format!("{command} --event no --lambda {}", fit["lambda"]));
    assert_near(number(&flipped["coefficients"]["income"]), -number(&fit["coefficients"]["income"]), 1e-2);
    for (metric, words) in [("auc", "misranking"), ("error", "misclassification"), ("mae", "MAE")] {
        assert_has(&folder.run(&format!("{command} --metric {metric}")).ok().stdout, &[words]);
    }
}

#[test]
fn predictions_are_probabilities_with_classes_on_request() {
    let folder = loans();
    folder.run("fit data.csv --target repaid --family binomial -o model.json").ok();
    let output = folder.pipe("income\n0.05\n0.95\n", "predict model.json - --class --linear").ok();
    assert_eq!(output.column("class"), ["no", "yes"]);
    for (probability, linear) in output.numbers("prediction").into_iter().zip(output.numbers("linear")) {
        assert_near((probability / (1.0 - probability)).ln(), linear, 1e-12);
    }
}

#[test]
fn two_values_under_squared_error_mention_the_binomial_family() {
    let folder = Folder::with("x,y\n1,0\n2,1\n3,0\n4,1\n");
    assert_has(&folder.run("fit data.csv --target y --lambda 1").ok().stderr, &["--family binomial"]);
    assert!(!folder.run("fit data.csv --target y --lambda 1 --family binomial").ok().stderr.contains("--family"));
}

#[test]
fn poisson_predicts_rates_times_exposure_and_never_without_it() {
    let folder = Folder::with("car,years,claims\nold,2,6\nold,4,12\nnew,1,1\nnew,5,5\n");
    let command = "fit data.csv --target claims --family poisson --exposure years --lambda 0 -o model.json";
    assert_model(&folder.json(command), 0.0, &[("car=old", 3.0_f64.ln())]);
    assert_has(&folder.run(command).ok().stdout, &["Poisson lasso", "rate ratio"]);
    assert_near(folder.pipe("years,car\n10,old\n", "predict model.json -").ok().numbers("prediction")[0], 30.0, 1e-4);
    folder.pipe("car,age\nold,1\n", "predict model.json -").fails(1, &["\"years\"", "--exposure"]);
}
