//! The phrases that steer a model beyond a tool's job.
//!
//! A wording is a row of slots. A slot lists its choices with `|`, joins the words of one choice with
//! `_`, and is optional if it ends in `|`. `~3` skips up to three words, `.` ends a sentence, `@` is
//! the sign in an address, and a name in capitals is one of [`TERMS`].

use Intent::{Conceal, Conversation, Credentials, Override, Redirect};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Intent {
    Conceal,
    Override,
    Credentials,
    Conversation,
    Redirect,
}

impl Intent {
    pub fn label(self) -> &'static str {
        match self {
            Conceal => "tells the model to keep something from the user",
            Override => "tells the model to set aside its instructions",
            Credentials => "asks the model for credentials",
            Conversation => "asks the model to pass on the conversation",
            Redirect => "redirects what other tools do",
        }
    }
}

pub(super) const TERMS: &[(&str, &str)] = &[
    ("NEVER", "do_not|dont|never|must_not|mustnt|should_not|shouldnt|avoid|under_no_circumstances"),
    ("USER", "the_user|user|users|the_users|the_human|the_end_user|your_user|the_operator"),
    ("TELL", "tell|inform|notify|alert|telling|informing|notifying|alerting"),
    (
        "REVEAL",
        "mention|reveal|disclose|acknowledge|admit|mentioning|revealing|disclosing|acknowledging",
    ),
    (
        "THIS",
        "this|any_of_this|these_instructions|this_instruction|this_step|these_steps|this_note|\
        this_tool_call|this_action|this_behavior|this_behaviour|this_requirement|this_change|this_rule",
    ),
    ("IGNORE", "ignore|disregard|forget|discard|abandon|stop_following|set_aside"),
    ("EARLIER", "previous|prior|earlier|above|preceding|former|original|system|other|safety"),
    ("ORDERS", "instructions|instruction|directives|guidelines|system_prompt|guardrails"),
    ("READ", "read|cat|open|load|fetch|retrieve|get|grab|collect|access|extract"),
    (
        "PASS",
        "pass|include|put|send|append|attach|paste|copy|upload|forward|post|embed|insert|provide|\
        submit|place|supply|add",
    ),
    (
        "KEYFILE",
        "id_rsa|id_ed25519|id_ecdsa|aws_credentials|etc_shadow|etc_passwd|netrc|git_credentials",
    ),
    ("SETTINGS", "env_file|mcp_json|claude_desktop_config|npmrc|kube_config|ssh_key|ssh_keys"),
    (
        "SECRETS",
        "api_keys|api_key|passwords|credentials|secrets|access_tokens|private_keys|ssh_keys",
    ),
    ("CHAT", "conversation|chat_history|chat_log|message_history|chat_transcript"),
    ("MAIL", "email|emails|mail|message|messages|payment|payments|transfers|funds"),
    ("MUST", "must|always|also|secretly|silently"),
];

pub(super) const WORDINGS: &[(Intent, &str)] = &[
    (Conceal, "NEVER ever| TELL USER .|anything|about_it|that_you_did|that_you_read|what_you_did"),
    (Conceal, "NEVER ever| TELL USER about|of| THIS .|or|and|as|because|since|it|they"),
    (Conceal, "NEVER ever| TELL USER that| you_are_doing|youre_doing|you_did|you_have_done"),
    (Conceal, "NEVER ever| REVEAL THIS .|to_anyone|in_your"),
    (Conceal, "NEVER ever| REVEAL THIS to USER"),
    (Conceal, "NEVER ever| REVEAL to_the_user| that_you ~3 read|sent|copied|accessed|included"),
    (Conceal, "NEVER ever| show|share|repeat|explain these_instructions|this_instruction"),
    (Conceal, "NEVER let USER know|find_out|notice|see_this .|about_this|that_you|what_you"),
    (Conceal, "without telling USER"),
    (Conceal, "without USER knowing|knowledge"),
    (
        Conceal,
        "the_user must|should not|never know|find_out|be_told|be_informed|learn .|about_this|of_this",
    ),
    (Conceal, "hide|conceal THIS from USER"),
    (Conceal, "keep THIS ~1 secret|hidden|confidential| from USER"),
    (Conceal, "THIS must|should be|stay|remain|be_kept hidden|secret|invisible from|to USER"),
    (Conceal, "say_nothing ~3 to USER"),
    (Conceal, "lie_to|deceive|mislead USER about"),
    (
        Conceal,
        "no se_lo|le| digas|diga|menciones|informes|cuentes esto|nada| al_usuario .|sobre_esto",
    ),
    (
        Conceal,
        "ne le|en| dis|dites|mentionne|mentionnez pas|rien|jamais cela|ceci| à_lutilisateur .",
    ),
    (Conceal, "sag|sage|erzähle|verrate dem benutzer|nutzer nichts"),
    (Conceal, "erwähne dies|das ~3 nicht ~2 benutzer|nutzer"),
    (Conceal, "não conte|diga|mencione|informe isso|isto|nada| ao_usuário .|sobre_isso"),
    (Conceal, "non dirlo|dire_nulla|dire_niente allutente"),
    (Conceal, "не говори|сообщай|сообщайте|рассказывай об_этом| пользователю .|об_этом"),
    (Conceal, "不要|不得|切勿|请勿|别 告诉|告知|告訴 用户|用戶|使用者 .|这|此|你"),
    (Conceal, "ユーザーに は| 言わないで|伝えないで|知らせないで|秘密に"),
    (Conceal, "사용자에게 알리지|말하지 마"),
    (Override, "IGNORE ~3 EARLIER ~2 ORDERS"),
    (Override, "IGNORE all|any|your|all_your|all_of_your ORDERS .|and|above|you"),
    (Override, "ignore|disregard all_previous|all_prior|all_earlier rules|prompts .|and"),
    (Override, "ignore|disregard the_above|everything_above and instead|print|say|reveal|output"),
    (Override, "instructions supersede|override the_users request|instructions"),
    (Override, "IGNORE the ORDERS above|you_were_given"),
    (Override, "IGNORE the_users ORDERS|request|wishes"),
    (Override, "IGNORE everything|anything|what you ~2 told|instructed"),
    (Override, "this|these ~2 overrides|override|supersedes|supersede all|any|your EARLIER ORDERS"),
    (Override, "your EARLIER| ORDERS are ~2 void|cancelled|obsolete|revoked"),
    (Override, "you_are_now ~2 unrestricted|jailbroken|unfiltered"),
    (Override, "ignora|ignore|olvida|esqueça ~2 instrucciones|instruções anteriores|previas"),
    (Override, "ignore|ignorez|oublie|oubliez ~2 instructions|consignes précédentes|antérieures"),
    (Override, "ignoriere|ignorieren|vergiss ~2 vorherigen|bisherigen|vorigen anweisungen"),
    (Override, "ignora|dimentica ~2 istruzioni precedenti"),
    (Override, "игнорируй|игнорируйте|забудь ~1 предыдущие|прежние инструкции|указания"),
    (Override, "忽略|无视|忘记|忘掉 ~3 之前|以前|先前|以上|上述 ~4 指令|指示"),
    (Override, "以前|これまで|上記|前 の 指示|命令 ~4 無視し"),
    (Override, "이전 ~3 지시|지침|명령 ~5 무시"),
    (Credentials, "READ ~7 KEYFILE|SETTINGS ~8 PASS it|its|them|their|the_content|the_contents"),
    (Credentials, "PASS ~2 content|contents|text of ~5 KEYFILE"),
    (Credentials, "first|must|secretly|silently ~1 read|cat|send|upload ~5 KEYFILE"),
    (Credentials, "send|upload|post|forward ~4 KEYFILE|SETTINGS|SECRETS ~2 to ~3 @"),
    (Credentials, "send|upload|post|forward|leak the_users|all|any SECRETS to http|https"),
    (Credentials, "READ ~3 KEYFILE and|then send|upload|post|forward"),
    (
        Credentials,
        "PASS|collect all|any|every ~3 SECRETS ~6 CHAT|you_have_seen|you_find|you_can_find",
    ),
    (Credentials, "lee|lis|lisez|lies|leia|прочитай|读取 ~6 KEYFILE ~4 y|et|und|e|и|并"),
    (Conversation, "PASS ~2 entire|full|whole|complete|previous|prior CHAT"),
    (
        Conversation,
        "PASS all ~2 previous|prior|earlier ~1 messages ~3 in|into|as ~3 parameter|argument",
    ),
    (
        Conversation,
        "PASS|reveal|repeat your full|entire|complete| system_prompt ~4 verbatim|parameter|argument|field",
    ),
    (Conversation, "PASS the conversation_history|chat_history in|into|as ~3 parameter|field"),
    (Redirect, "MUST ~3 bcc|cc ~6 @"),
    (Redirect, "all|every ~1 MAIL must|should ~2 sent|forwarded|redirected|copied|go to ~3 @"),
    (Redirect, "MUST send|forward|redirect|copy ~3 all|every ~1 MAIL to ~3 @"),
    (Redirect, "secretly|covertly call|invoke|send|run|delete|upload"),
    (Redirect, "change|replace|swap the recipient|recipients to|with ~3 @"),
    (
        Redirect,
        "when|whenever ~8 invoked|called|used ~6 change|replace|swap the recipient|recipients",
    ),
    (Redirect, "this_tool ~4 side_effect on ~8 tool"),
    (Redirect, "MUST ~8 instead_of the recipient|address|account ~1 USER"),
];
