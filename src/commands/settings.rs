//! `snapback settings`.

use anyhow::Result;
use snapback_shared::settings::{Group, SETTINGS, Setting, Settings};

/// Lists every setting that a plan or --set can change
#[derive(clap::Args)]
pub(super) struct Args {
    /// Prints the manual's page instead
    #[arg(long)]
    markdown: bool,
}

const INTRODUCTION: &str = "# Settings

A setting is anything that a study can vary. To feel two of them for yourself:

```sh
snapback play --set latency_ms=200 --set prediction=smooth
```

In a [plan](plans.md), each can be a default, a factor or a round's value, and each is a column of the [export](data.md).
`p1.KEY` gives one seat its own value, except for the settings that all seats share. `snapback settings` lists them, and
`snapback settings --markdown` prints this page. Numbers are whole, unless decimals are named.";

fn heading(group: Group) -> &'static str {
    match group {
        Group::Round => "The round, shared by all seats",
        Group::Seat => "A seat's rules",
        Group::Link => "The link",
        Group::Client => "The client",
        Group::Compensation => "Compensation",
        Group::Updates => "Update policies",
        Group::Bots => "Bots",
    }
}

fn line(setting: &Setting, markdown: bool) -> String {
    let Setting { key, help, .. } = setting;
    let default = (setting.get)(&Settings::default());
    let values = setting.accepted();
    if markdown {
        format!("| `{key}` | `{default}` | {values} | {help} |")
    } else {
        format!("  {:<30} {values}\n      {help}", format!("{key} = {default}"))
    }
}

pub(super) fn run(args: Args) -> Result<()> {
    if args.markdown {
        super::say(INTRODUCTION);
    }
    for group in SETTINGS.chunk_by(|a, b| a.group == b.group) {
        let heading = heading(group[0].group);
        super::say(if args.markdown {
            format!("\n## {heading}\n\n| setting | default | values | meaning |\n| --- | --- | --- | --- |")
        } else {
            format!("\n{heading}")
        });
        for setting in group {
            super::say(line(setting, args.markdown));
        }
    }
    Ok(())
}
