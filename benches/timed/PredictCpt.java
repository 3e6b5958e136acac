import ca.pfv.spmf.algorithms.sequenceprediction.ipredict.database.Item;
import ca.pfv.spmf.algorithms.sequenceprediction.ipredict.database.Sequence;
import ca.pfv.spmf.algorithms.sequenceprediction.ipredict.predictor.CPT.CPTPlus.CPTPlusPredictor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Trains SPMF's CPT+ on one file, and prints its answer to each line of another, or -1. */
public class PredictCpt {
    static List<Sequence> readSequences(String path) throws Exception {
        List<Sequence> sequences = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of(path))) {
            Sequence sequence = new Sequence(sequences.size());
            for (String item : line.split(" ")) sequence.addItem(new Item(Integer.parseInt(item)));
            sequences.add(sequence);
        }
        return sequences;
    }

    public static void main(String[] args) throws Exception {
        CPTPlusPredictor predictor = new CPTPlusPredictor("CPT+", args[2]);
        predictor.Train(readSequences(args[0]));
        for (Sequence prefix : readSequences(args[1])) {
            Sequence answer = predictor.Predict(prefix);
            System.out.println(answer.size() == 0 ? -1 : answer.get(0).val);
        }
    }
}
