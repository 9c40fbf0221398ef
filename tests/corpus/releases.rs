releases! {
    release_7170c97: "7170c97",
}
