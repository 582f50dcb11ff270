use serde_json::json;
use verdict_report::server_json::ServerJson;

#[test]
fn every_spelling_reads_as_the_current_one() {
    let current = json!({"name": "a/b", "version": "1.0", "packages": [{
        "registryType": "npm", "identifier": "b", "version": "1.0", "transport": {"type": "stdio"},
        "packageArguments": [{"type": "positional", "valueHint": "port", "isRequired": true, "default": "80"}],
    }], "remotes": [{"type": "sse", "url": "https://a.example"}]});
    let arguments =
        json!([{"type": "positional", "value_hint": "port", "is_required": true, "default": 80}]);
    let snake = json!({"name": "a/b", "version": "1.0", "packages": [{
        "registry_type": "npm", "identifier": "b", "version": "1.0", "package_arguments": arguments,
    }], "remotes": current["remotes"]});
    let earliest = json!({"name": "a/b", "version_detail": {"version": "1.0"}, "packages": [{
        "registry_name": "npm", "name": "b", "version": "1.0", "package_arguments": arguments,
        "environment_variables": null,
    }], "remotes": [{"transport_type": "sse", "url": "https://a.example"}]});
    let read =
        |document: &serde_json::Value| ServerJson::parse("a", &document.to_string()).unwrap();
    let expected = read(&current);
    assert!(expected.packages[0].package_arguments[0].is_required);
    for other in [snake, earliest, json!({"server": current, "_meta": {}}), json!(expected)] {
        assert_eq!(read(&other), expected, "{other}");
    }
}

#[test]
fn variables_are_filled_in_within_a_bound() {
    let stated = |input| {
        let document = json!({"packages": [{"packageArguments": [input]}]}).to_string();
        ServerJson::parse("a", &document).unwrap().packages[0].package_arguments[0]
            .stated()
            .unwrap()
    };
    let input = json!({"value": "{a}:{b}:{c}{", "variables": {"a": {"default": "1"}, "b": {}}});
    assert_eq!(stated(input), "1:{b}:{c}{");
    let nested = (0..40).fold(
        json!({"value": "x"}),
        |inner, _| json!({"value": "{a}{a}{a}{a}", "variables": {"a": inner}}),
    );
    assert!(stated(nested).len() < 1 << 17);
}
