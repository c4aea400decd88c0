// Adaptive time delay. Padding the quicker player's link makes a fight fair, but makes all of their play slow.
// This pads it only while a rival is near.

fn params() {
    // The padding begins at near_px and ends at far_px. The gap keeps it from flickering.
    #{ near_px: 240, far_px: 320 }
}

fn adapt(world) {
    let is_padding = world.settings.equalize != "off";
    let reach = if is_padding { world.param.far_px } else { world.param.near_px };
    for other in world.others {
        if other.rival && (other.pos - world.hero.pos).length <= reach {
            return #{ equalize: "both" };
        }
    }
    #{ equalize: "off" }
}
