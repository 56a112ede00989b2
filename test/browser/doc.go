// Package browser tests the console in headless Chromium, against an embedded node.
//
// The tests have the build tag browser. They work the page as a person does, by the
// words on it, and fail on any error or warning in the browser's console.
package browser
