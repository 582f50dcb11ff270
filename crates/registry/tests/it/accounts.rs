//! Reviewers' passwords, sessions and throttles.

use verdict_registry::{Client, Error, Limits, Reviewer, limits};

use crate::harness::{App, CLIENT, PASSWORD};

on_both_databases!(a_session_ends_in_each_of_four_ways, guessing_is_throttled);

async fn a_session_ends_in_each_of_four_ways(app: App) {
    let registry = &app.registry;
    let is_live = async |reviewer: &Reviewer| {
        let cookies = format!("theme=dark; {}", registry.session_cookie(Some(reviewer)));
        registry.reviewer(&cookies).await.unwrap().is_some()
    };
    let sign_in = async || {
        let reviewer = registry.sign_in(CLIENT, " Reviewer ", PASSWORD).await.unwrap();
        assert!(is_live(&reviewer).await);
        reviewer
    };
    let first = app.reviewer().await;
    assert!(registry.session_cookie(Some(&first)).contains("; HttpOnly; SameSite=Lax"));
    app.pass(limits::SESSION).await;
    assert!(!is_live(&first).await);

    let (second, third) = (sign_in().await, sign_in().await);
    assert_ne!(second.csrf_token(), third.csrf_token());
    registry.sign_out(&second).await.unwrap();
    assert!(!is_live(&second).await && is_live(&third).await);
    registry.set_reviewer("reviewer", PASSWORD).await.unwrap();
    assert!(!is_live(&third).await);
    let fourth = sign_in().await;
    registry.remove_reviewer("reviewer").await.unwrap();
    assert!(!is_live(&fourth).await);

    for (name, password) in
        [("reviewer", "short"), ("maintainer", PASSWORD), ("a\0", PASSWORD), ("", PASSWORD)]
    {
        assert!(matches!(registry.set_reviewer(name, password).await, Err(Error::Invalid(_))));
    }
}

async fn guessing_is_throttled(app: App) {
    let registry = &app.registry;
    app.reviewer().await;
    for name in
        ["reviewer", "nobody\0"].into_iter().cycle().take(Limits::DEFAULT.failed_sign_ins as usize)
    {
        assert!(matches!(registry.sign_in(CLIENT, name, "a guess").await, Err(Error::Denied(_))));
    }
    assert!(matches!(
        registry.sign_in(CLIENT, "reviewer", PASSWORD).await,
        Err(Error::Throttled { .. })
    ));
    registry.sign_in(Client([192, 0, 2, 1].into()), "reviewer", PASSWORD).await.unwrap();
    app.pass(limits::SIGN_IN_PERIOD).await;
    registry.sign_in(CLIENT, "reviewer", PASSWORD).await.unwrap();
}
