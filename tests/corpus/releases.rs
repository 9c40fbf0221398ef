releases! {
    release_7170c97: "7170c97",
    release_f07b535: "f07b535",
}
