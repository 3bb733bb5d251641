//! Lossless syntax trees for Probalog and ProbLog.
