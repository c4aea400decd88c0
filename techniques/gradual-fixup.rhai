// The gradual fix-up that Vu tried and dropped, in "360 Gunner". It begins where `snap` would jump, and then moves the hero
// a part of the way to the server's with each update. A hero that is moved downward can end up under its platform, and fall.

fn params() {
    // The share of the gap that each update closes, and the gap at which the rest is closed at once.
    #{ share: 0.2, done_px: 4 }
}

fn correct(news) {
    let gap = news.received.pos - news.predicted.pos;
    let settings = news.settings;
    if this.life != news.life {
        this.life = news.life;
        this.is_fixing = false;
    }
    if news.hurt {
        let apart = news.hurt_at - news.predicted.pos;
        this.is_fixing |= abs(apart.x) > settings.snap_hit_x_px || abs(apart.y) > settings.snap_hit_y_px;
        return;
    }
    this.is_fixing |= gap.length >= settings.snap_px || settings.settle && news.at_rest && gap.length > 0;
    if !this.is_fixing {
        return;
    }
    if gap.length <= news.param.done_px {
        this.is_fixing = false;
        return news.received.pos;
    }
    news.predicted.pos + gap * news.param.share
}
