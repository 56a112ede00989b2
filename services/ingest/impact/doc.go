// Package impact judges a plan by what applications receive: whom it would cut off, and what it means for those that it reaches.
package impact
