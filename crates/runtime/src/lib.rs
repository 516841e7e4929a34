//! The values, heap and operations of a running model.
