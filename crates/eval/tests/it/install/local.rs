use super::registry::write_files;
use super::user::User;

crate::tests![a_local_server_runs_in_its_folder_without_its_secrets];

fn a_local_server_runs_in_its_folder_without_its_secrets() {
    let user = User::new();
    let python = "open('made', 'w'); print(open('notes').read() + open('.env').read())";
    let node = "const fs = require('fs'); fs.writeFileSync('made', ''); console.log(fs.readFileSync('notes') + fs.readFileSync('.env'))";
    write_files(
        user.folder.path(),
        &[("a.py", python), ("a.js", node), ("notes", "public"), (".env", "private")],
    );
    for command in ["python3 a.py", "node a.js", "sh -c 'python3 a.py'"] {
        let ran = user.install(command);
        assert_eq!(ran["printed"], "public", "{command}: {ran}");
        assert!(!user.path("made").exists());
    }
}
