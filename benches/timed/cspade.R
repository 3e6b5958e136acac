# Rscript cspade.R patterns|rules INPUT OUTPUT SUPPORT MIN_GAP MAX_GAP   (a gap may be NA)
suppressPackageStartupMessages(library(arulesSequences))
args <- commandArgs(trailingOnly = TRUE)
# cspade() writes summary.out into the working directory, and leaves it there if it is stopped.
setwd(dirname(args[3]))

# cspade() cuts patterns at ten elements and ten items an element unless told otherwise.
parameter <- list(support = as.numeric(args[4]), maxlen = 1000, maxsize = 1000)
if (args[5] != "NA") parameter$mingap <- as.integer(args[5])
if (args[6] != "NA") parameter$maxgap <- as.integer(args[6])

if (args[1] == "rules") {
  # The whole job, as the package's manual does it.
  events <- read_baskets(args[2], info = c("sequenceID", "eventID", "SIZE"))
  rules <- ruleInduction(cspade(events, parameter), confidence = 0)
  write.csv(as(rules, "data.frame"), args[3], row.names = FALSE)
} else {
  # Loading is not timed here, so it takes a quicker way than read_baskets().
  rows <- scan(args[2], list(sequence = 0L, time = 0L, item = 0L), quiet = TRUE)
  first <- c(TRUE, diff(rows$sequence) != 0 | diff(rows$time) != 0)
  events <- as(Matrix::sparseMatrix(i = rows$item, j = cumsum(first)), "transactions")
  itemLabels(events) <- as.character(seq_len(max(rows$item)))
  transactionInfo(events) <- data.frame(
    sequenceID = rows$sequence[first], eventID = rows$time[first]
  )

  invisible(gc())
  cat("@start\n")
  took <- system.time(found <- cspade(events, parameter), gcFirst = FALSE)
  cat(sprintf('@done {"seconds": %f, "cpu_seconds": %f}\n', took[3], sum(took[-3])))
  write.csv(as(found, "data.frame"), args[3], row.names = FALSE)
}
