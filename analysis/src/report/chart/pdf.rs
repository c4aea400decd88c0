//! Figures as PDF. Their font is embedded, so that they look the same wherever they are made or read.

use std::sync::{Arc, LazyLock};

use svg2pdf::usvg::fontdb::{Database, Source};
use svg2pdf::usvg::{Options, Tree};
use svg2pdf::{ConversionOptions, PageOptions};

/// As in a browser, so that 11 px is over 8 pt.
const PX_TO_THE_INCH: f32 = 96.0;

static FONTS: LazyLock<Arc<Database>> = LazyLock::new(|| {
    use dejavu::sans_condensed::{bold, oblique, regular};
    let mut fonts = Database::new();
    for font in [regular(), bold(), oblique()] {
        fonts.load_font_source(Source::Binary(Arc::new(font)));
    }
    let family = fonts.faces().flat_map(|face| &face.families).map(|(name, _)| name.clone()).next();
    fonts.set_sans_serif_family(family.unwrap_or_default());
    Arc::new(fonts)
});

pub(crate) fn of_svg(svg: &str) -> Result<Vec<u8>, String> {
    let tree = Tree::from_str(svg, &Options { fontdb: FONTS.clone(), ..Options::default() })
        .map_err(|error| error.to_string())?;
    svg2pdf::to_pdf(&tree, ConversionOptions::default(), PageOptions { dpi: PX_TO_THE_INCH })
        .map_err(|error| error.to_string())
}
